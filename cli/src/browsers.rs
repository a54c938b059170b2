//! `reins status` and `reins browsers`.

use std::io::{self, Write};

use reins_shared::{
    VERSION,
    failure::Outcome,
    reply::Identity,
    text::{one_line, quoted},
};
use serde::Serialize;

use crate::{context::Context, output, perform};

#[derive(Serialize)]
struct Connected {
    version: &'static str,
    browsers: Vec<Identity>,
}

fn connected(context: &Context) -> Outcome<Connected> {
    let answers =
        perform::Line::default().ask_each(context, |browser| browser.identify(context))?;
    Ok(Connected { version: VERSION, browsers: perform::those_that_came(answers)? })
}

fn headline(out: &mut dyn Write, identity: &Identity) -> io::Result<()> {
    let Identity { browser_id, name, browser, .. } = identity;
    writeln!(out, "{}  {}  {}", one_line(browser_id), quoted(name), one_line(browser))
}

pub fn list(context: &Context) -> Outcome<()> {
    let connected = connected(context)?;
    output::emit(context.json, &connected, |out| {
        connected.browsers.iter().try_for_each(|identity| headline(out, identity))
    })
}

pub fn status(context: &Context) -> Outcome<()> {
    let connected = connected(context)?;
    output::emit(context.json, &connected, |out| {
        for identity in &connected.browsers {
            headline(out, identity)?;
            let state = match &identity.problem {
                Some(problem) => problem,
                None if identity.paused => "paused — resume in the reins extension popup",
                None => "ready",
            };
            let caller = match &identity.caller {
                Some(agent) if agent.admin => format!("{} (admin)", agent.name),
                Some(agent) => agent.name.clone(),
                None => "not recognised — `reins whoami` says why".into(),
            };
            writeln!(out, "  state:   {}", one_line(state))?;
            writeln!(out, "  you:     {}", one_line(&caller))?;
            writeln!(
                out,
                "  version: extension {}, binary {VERSION}",
                one_line(&identity.version)
            )?;
        }
        Ok(())
    })
}
