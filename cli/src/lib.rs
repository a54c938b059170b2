//! The `reins` command. It is a library so that the fuzzer can reach its parsers.

mod args;
mod audit;
mod batch;
mod browsers;
mod capture;
mod client;
mod config;
mod context;
mod disk;
mod input;
mod manuals;
mod mcp;
mod output;
mod perform;
mod render;
mod setup;
mod text_file;
mod web;

mod embedded {
    include!(concat!(env!("OUT_DIR"), "/embedded.rs"));
}

use std::{env, ffi::OsString, process::ExitCode};

use reins_shared::failure::Outcome;

use crate::{
    args::{Action, Invocation, Local},
    context::Context,
};

pub fn main() -> ExitCode {
    let words: Vec<OsString> = env::args_os().skip(1).collect();
    let (json, outcome) = if reins_host::started_by_browser() {
        (false, reins_host::run())
    } else {
        match args::parse(&words) {
            Ok(invocation) => (invocation.common.json, run(invocation)),
            Err(error) => {
                (words.iter().any(|w| w == "--json"), args::help_or_failure(error, &words))
            }
        }
    };
    outcome.map_or_else(|failure| output::fail(&failure, json), |()| ExitCode::SUCCESS)
}

/// Reads a batch, and runs none of it.
pub fn check_batch(script: &str) -> Outcome<()> {
    batch::parse(script, &Context::default(), |_| Ok(())).map(drop)
}

fn run(Invocation { common, action }: Invocation) -> Outcome<()> {
    let context = || Context::resolve(&common);
    match action {
        Action::Remote(command) => perform::run(command, &context()?),
        Action::Local(local) => match local {
            Local::Batch => batch::run(&context()?),
            Local::Mcp(options) => mcp::serve(options, context()?),
            Local::Skill { action } => manuals::skill(action, common.json),
            Local::Completions { shell } => manuals::completions(shell, common.json),
            Local::Man { dir } => manuals::man(&dir, common.json),
            Local::Audit(audit) => audit::run(audit, common.session.clone(), context()?),
            Local::Install(profile) => setup::install::install(&profile, common.json),
            Local::Uninstall(profile) => setup::install::uninstall(&profile, common.json),
            Local::Launch(launch) => setup::launch::run(&launch, &context()?),
            Local::Doctor => setup::doctor::run(&context()?),
            Local::Logs => setup::logs::run(common.json),
            Local::Status => browsers::status(&context()?),
            Local::Browsers => browsers::list(&context()?),
            Local::Web(web) => web::run(&web, context()?),
            Local::Config => config::show(&common),
        },
    }
}
