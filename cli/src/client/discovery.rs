//! Finds the browsers that a caller means.

use std::{
    io::{self, ErrorKind},
    path::{Path, PathBuf},
    thread,
    time::{Duration, Instant},
};

use reins_host::Home;
use reins_shared::{
    failure::{Code, Failure, Outcome},
    text::{excerpt, quoted},
};

use super::{Connection, RETRY_INTERVAL};
use crate::context::Context;

/// Long enough for the browser to replace a host that was killed.
const PATIENCE: Duration = Duration::from_millis(700);

/// The browser that the caller named, or else every one that is connected. Never none.
pub fn connect_all(context: &Context) -> Outcome<Vec<Connection>> {
    let deadline = Instant::now() + PATIENCE;
    loop {
        let (paths, may_return) = sockets(context)?;
        let mut live = open_each(&paths)?;
        let mut named = match &context.browser {
            Some(wanted) => take_named(&mut live, wanted, context),
            None => std::mem::take(&mut live),
        };
        match (named.len(), &context.browser) {
            (2.., Some(_)) => return Err(ambiguous(&mut named, context)),
            (1.., _) => return Ok(named),
            _ if may_return && Instant::now() < deadline => thread::sleep(RETRY_INTERVAL),
            _ => return Err(absent(&mut live, context)),
        }
    }
}

/// The sockets to try, and whether a host has ever listened there.
fn sockets(context: &Context) -> Outcome<(Vec<PathBuf>, bool)> {
    if let Some(socket) = &context.socket {
        return Ok((vec![socket.clone()], true));
    }
    let home = Home::locate()?;
    let paths: Vec<_> = home.sockets()?.into_iter().map(|socket| socket.path).collect();
    let may_return = !paths.is_empty() || home.run().exists();
    Ok((paths, may_return))
}

fn open_each(paths: &[PathBuf]) -> Outcome<Vec<Connection>> {
    let opened = paths.iter().filter_map(|path| match Connection::open(path) {
        Err(error)
            if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::ConnectionRefused) =>
        {
            None
        }
        opened => Some(opened.map_err(|error| unreachable(path, &error))),
    });
    opened.collect()
}

/// An id needs no round trip, and wins over a name.
fn take_named(live: &mut Vec<Connection>, wanted: &str, context: &Context) -> Vec<Connection> {
    if let Some(index) = live.iter().position(|browser| browser.id() == wanted) {
        return vec![live.swap_remove(index)];
    }
    let is_named = |browser: &mut Connection| {
        browser.identify(context).is_ok_and(|identity| {
            identity.browser_id == wanted || identity.name.to_lowercase() == wanted.to_lowercase()
        })
    };
    live.extract_if(.., is_named).collect()
}

fn described(browsers: &mut [Connection], context: &Context) -> String {
    let describe = |browser: &mut Connection| match browser.identify(context) {
        Ok(identity) => format!("{} {}", identity.browser_id, quoted(&identity.name)),
        Err(_) => browser.id(),
    };
    browsers.iter_mut().map(describe).collect::<Vec<_>>().join(", ")
}

pub fn ambiguous(browsers: &mut [Connection], context: &Context) -> Failure {
    let browsers = described(browsers, context);
    Code::AmbiguousBrowser
        .because(format!("several browsers could be meant: {browsers} — pass --browser ID"))
}

fn absent(others: &mut [Connection], context: &Context) -> Failure {
    Code::NoBrowser.because(match (&context.browser, &context.socket) {
        (Some(wanted), _) if !others.is_empty() => format!(
            "no browser {} is connected — pass --browser with one of {}",
            excerpt(wanted),
            described(others, context)
        ),
        (_, Some(socket)) => format!(
            "no browser answers at {} — check that it is running, and that the socket is forwarded",
            socket.display()
        ),
        _ => "no browser is connected — open your browser if you have run `reins install`, or \
              start a separate one with `reins launch`"
            .into(),
    })
}

fn unreachable(path: &Path, error: &io::Error) -> Failure {
    let advice = match error.kind() {
        ErrorKind::PermissionDenied => {
            "a sandbox probably forbids it, or it is another user's; allow that path, or use \
             `reins mcp`"
        }
        _ => "run `reins doctor`",
    };
    Code::NoBrowser.because(format!("cannot reach {}: {error} — {advice}", path.display()))
}
