//! `reins doctor`: checks each link from the registration to the worker. It repairs nothing.

use std::{
    fs,
    path::Path,
    process::{self, Command},
};

use reins_host::Home;
use reins_shared::{
    VERSION,
    failure::Outcome,
    reply::Identity,
    text::{one_line, quoted},
};
use serde::Serialize;

use super::{extension, known, launcher, record::Record};
use crate::{client, context::Context, output};

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
enum Status {
    Ok,
    Note,
    Failed,
}

#[derive(Serialize)]
struct Check {
    name: &'static str,
    status: Status,
    message: String,
}

/// What was found, or else the fault and its fix.
type Finding = Result<String, String>;

#[derive(Serialize)]
struct Report {
    ok: bool,
    checks: Vec<Check>,
}

impl Report {
    fn add(&mut self, name: &'static str, finding: Finding) {
        self.ok &= finding.is_ok();
        self.checks.push(match finding {
            Ok(message) => Check { name, status: Status::Ok, message },
            Err(message) => Check { name, status: Status::Failed, message },
        });
    }
}

pub fn run(context: &Context) -> Outcome<()> {
    let mut report = Report { ok: true, checks: Vec::new() };
    // Behind a forwarded socket, the installation is another machine's.
    if context.socket.is_none() {
        check_installation(&Home::locate()?, &mut report)?;
    }
    match client::connect_all(context) {
        Err(failure) => report.add("browser", Err(failure.message)),
        Ok(browsers) => browsers.into_iter().for_each(|mut browser| {
            let identity = browser.identify(context);
            let identity = identity.map_err(|failure| format!("{}: {failure}", browser.id()));
            report.add("browser", identity.and_then(check_browser));
        }),
    }
    for message in known::confined_browsers() {
        report.checks.push(Check { name: "sandbox", status: Status::Note, message });
    }
    output::emit(context.json, &report, |out| {
        report.checks.iter().try_for_each(|Check { name, status, message }| {
            let status = match status {
                Status::Ok => "ok",
                Status::Note => "note",
                Status::Failed => "FAIL",
            };
            writeln!(out, "{status:<4}  {name:<12}  {}", one_line(message))
        })
    })?;
    if !report.ok {
        // The report has said why, and with --json nothing may follow it.
        process::exit(1);
    }
    Ok(())
}

fn check_installation(home: &Home, report: &mut Report) -> Outcome<()> {
    let record = Record::read(home)?;
    let Some(binary) = record.binary else {
        let fault =
            format!("nothing is installed in {} — run `reins install`", home.path().display());
        report.add("installation", Err(fault));
        return Ok(());
    };
    report.add("binary", check_binary(&binary, &launcher::this_binary()?));
    if binary.exists() {
        report.add("host", check_launcher(home, &binary));
    }
    let folder = home.extension();
    report.add(
        "extension",
        match extension::is_current(&folder)? {
            true => Ok(folder.display().to_string()),
            false => Err(format!(
                "{} is not the extension of this binary ({VERSION}) — run `reins install`, then \
             restart the browser",
                folder.display()
            )),
        },
    );
    for registration in record.registrations {
        let place = format!("{}: {}", registration.browser, registration.manifest.display());
        report.add("registration", match registration.is_intact(home)? {
            true => Ok(place),
            false => Err(format!(
                "{place} is missing or leads elsewhere — run `reins install --user-data-dir {}`",
                registration.user_data_dir.display()
            )),
        });
    }
    report.add("audit log", check_audit(home));
    Ok(())
}

fn check_binary(registered: &Path, running: &Path) -> Finding {
    let shown = registered.display();
    let Ok(real) = registered.canonicalize() else {
        return Err(format!("the registered binary {shown} is gone — run `reins install`"));
    };
    let on_path = which::which("reins").ok();
    let mut copies = [Some(running), on_path.as_deref()].into_iter().flatten();
    match copies.find(|copy| copy.canonicalize().is_ok_and(|copy| copy != real)) {
        None => Ok(shown.to_string()),
        Some(other) => Err(format!(
            "there are two copies: browsers start {shown}, and the shell {} — remove one, and run \
             `reins install` with the other",
            other.display()
        )),
    }
}

/// Starts the launcher, as a browser does.
fn check_launcher(home: &Home, binary: &Path) -> Finding {
    let path = launcher::path(home);
    let fault = |why: String| format!("{} {why} — run `reins install`", path.display());
    if fs::read_to_string(&path).ok() != launcher::script(home, binary).ok() {
        return Err(fault("is missing or was changed".into()));
    }
    let output = Command::new(&path).arg("--version").output();
    let output = output.map_err(|error| fault(format!("does not start: {error}")))?;
    match String::from_utf8_lossy(&output.stdout).trim().strip_prefix("reins ") {
        Some(VERSION) => Ok(format!("{} starts reins {VERSION}", path.display())),
        Some(other) => Err(fault(format!("starts reins {other}, and this is {VERSION}"))),
        None => Err(fault("does not start reins".into())),
    }
}

fn check_audit(home: &Home) -> Finding {
    let folder = home.audit().display().to_string();
    reins_host::audit::check_writable(home)
        .map(|()| folder.clone())
        .map_err(|error| format!("{folder} cannot be written: {error} — check it and its disk"))
}

fn check_browser(identity: Identity) -> Finding {
    let Identity { browser_id, name, browser, version, problem, paused, .. } = identity;
    let who = format!("{browser_id} {} ({browser})", quoted(&name));
    if version != VERSION {
        return Err(format!(
            "{who} runs extension {version}, and this binary is {VERSION} — run `reins install`, \
             then restart the browser"
        ));
    }
    match problem {
        Some(problem) => Err(format!("{who}: {problem}")),
        None if paused => Ok(format!("{who} answers, and is paused")),
        None => Ok(format!("{who} answers")),
    }
}
