//! `reins launch`: a separate browser profile, with everything loaded.

use std::{
    env,
    ffi::OsString,
    fs::{self, File},
    path::{Path, PathBuf},
    process::{Child, Command, Stdio},
    sync::mpsc,
    thread,
    time::{Duration, Instant},
};

use clap::Args;
use reins_host::{Home, create_private_folder, io_failure};
use reins_shared::{
    failure::{Code, Outcome},
    text::{one_line, shortened},
};
use serde::Serialize;
use serde_json::json;

use super::{
    install::{self, Installed},
    known::{self, BROWSERS, Browser, CHROME, CONFINED_ADVICE},
    loading,
    record::Record,
    running::{Launched, POLL, profile_flag},
    spelled_out,
};
use crate::{client::Connection, context::Context, output};

const PROGRAM_VARIABLE: &str = "REINS_CHROME";
const START_TIMEOUT_MS: u32 = 60_000;

#[derive(Debug, Args)]
pub struct Launch {
    /// Run without a window
    #[arg(long)]
    headless: bool,
    /// The profile's folder [default: "profile" in the reins folder]
    #[arg(long, value_name = "DIR")]
    user_data_dir: Option<PathBuf>,
    /// End the browsers that were launched, or only that of --user-data-dir
    #[arg(long, conflicts_with_all = ["headless", "browser_args"])]
    stop: bool,
    /// More arguments for the browser, which is REINS_CHROME or else the first one found
    #[arg(last = true, value_name = "ARGS")]
    browser_args: Vec<OsString>,
}

#[derive(Serialize)]
struct Started {
    #[serde(flatten)]
    launched: Launched,
    #[serde(flatten)]
    installed: Installed,
}

pub fn run(launch: &Launch, context: &Context) -> Outcome<()> {
    let home = Home::locate()?;
    let chosen = launch.user_data_dir.as_deref().map(spelled_out).transpose()?;
    if launch.stop {
        return stop(&home, chosen.as_deref(), context.json);
    }
    let profile = chosen.unwrap_or_else(|| home.path().join("profile"));
    let starter = Starter { home: &home, launch, context, program: find_program()?, profile };
    let started = Record::change(&home, |record| starter.ensure_running(record))?;
    let Launched { user_data_dir, pid, browser_id } = &started.launched;
    output::emit(context.json, &started, |out| {
        let id = browser_id.as_deref().unwrap_or_default();
        let line = format!("Browser {id} is ready (process {pid}, {})", user_data_dir.display());
        writeln!(out, "{}", one_line(&line))
    })
}

fn stop(home: &Home, only: Option<&Path>, json: bool) -> Outcome<()> {
    let mut stopped = Record::read(home)?.launched;
    stopped.retain(|launched| only.is_none_or(|only| launched.user_data_dir == only));
    stopped.iter().try_for_each(|launched| launched.stop(home))?;
    output::emit(json, &json!({ "stopped": stopped }), |out| {
        if stopped.is_empty() {
            writeln!(out, "No launched browser is running")?;
        }
        stopped.iter().try_for_each(|launched| writeln!(out, "Ended process {}", launched.pid))
    })
}

fn find_program() -> Outcome<PathBuf> {
    let missing = |why: String| Code::NoBrowser.because(why);
    let Some(named) = env::var_os(PROGRAM_VARIABLE).filter(|name| !name.is_empty()) else {
        return BROWSERS.iter().find_map(Browser::program).ok_or_else(|| {
            missing(known::confined_browsers().into_iter().next().unwrap_or_else(|| {
                format!("found no browser — install Chromium, or name one in {PROGRAM_VARIABLE}")
            }))
        });
    };
    match which::which(&named) {
        Ok(program) if known::is_confined(&program) => {
            Err(missing(format!("{} is a Snap or a Flatpak: {CONFINED_ADVICE}", program.display())))
        }
        found => found.map_err(|_| {
            missing(format!("{} is not a program — correct {PROGRAM_VARIABLE}", named.display()))
        }),
    }
}

struct Starter<'a> {
    home: &'a Home,
    launch: &'a Launch,
    context: &'a Context,
    program: PathBuf,
    profile: PathBuf,
}

impl Starter<'_> {
    fn ensure_running(&self, record: &mut Record) -> Outcome<Started> {
        let browser = Browser::of(&self.program).unwrap_or(&CHROME);
        let registration = install::for_folder(self.home, browser, &self.profile);
        let installed = install::apply(self.home, record, vec![registration])?;
        let running = record.launched.iter().find(|known| known.user_data_dir == self.profile);
        if let Some(launched) = running.cloned() {
            let answers = |id: &String| self.answering().is_ok_and(|ids| ids.contains(id));
            if installed.refreshed || !launched.browser_id.as_ref().is_some_and(answers) {
                return Err(Code::Conflict.because(
                    "this profile's browser is running, but not with this reins — run `reins \
                     launch --stop`, then launch again",
                ));
            }
            return Ok(Started { launched, installed });
        }

        let others = self.answering()?;
        let (mut child, complaints) = self.spawn(&installed.extension_dir)?;
        let mut launched =
            Launched { user_data_dir: self.profile.clone(), pid: child.id(), browser_id: None };
        // Recorded at once, so that --stop finds it even if this process is interrupted.
        record.launched.push(launched.clone());
        record.write(self.home)?;
        record.launched.pop();
        match self.await_answer(&mut child, &complaints, &others) {
            Ok(id) => launched.browser_id = Some(id),
            Err(failure) => {
                launched.stop(self.home)?;
                let ended = child.kill().and_then(|()| child.wait());
                return ended.map_err(io_failure("end", &self.program)).and(Err(failure));
            }
        }
        record.launched.push(launched.clone());
        Ok(Started { launched, installed })
    }

    fn log(&self) -> PathBuf {
        self.home.logs().join("browser.log")
    }

    fn spawn(&self, extension: &Path) -> Outcome<(Child, mpsc::Receiver<String>)> {
        let log = create_private_folder(&self.home.logs()).and_then(|()| File::create(self.log()));
        let log = log.map_err(io_failure("write", &self.log()))?;
        let mut command = Command::new(&self.program);
        command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(log);
        command.arg(profile_flag(&self.profile));
        command.args(["--no-first-run", "--no-default-browser-check"]);
        if self.launch.headless {
            // The default screen is smaller than many pages' layouts.
            command.args(["--headless", "--screen-info={1600x1200}", "--window-size=1280,900"]);
        }
        #[cfg(unix)]
        {
            // Out of reach of a Ctrl+C that is meant for a later command.
            std::os::unix::process::CommandExt::process_group(&mut command, 0);
            if rustix::process::geteuid().is_root() {
                output::warn("running as root, so the browser's sandbox is off (--no-sandbox)");
                command.arg("--no-sandbox");
            }
        }
        let start = loading::arrange(&mut command, extension).and_then(|complaints| {
            command.args(&self.launch.browser_args);
            if self.launch.browser_args.iter().all(|arg| arg.as_encoded_bytes().starts_with(b"-")) {
                command.arg("about:blank");
            }
            Ok((command.spawn()?, complaints))
        });
        start.map_err(io_failure("start", &self.program))
    }

    /// The ids of the browsers that answer now.
    fn answering(&self) -> Outcome<Vec<String>> {
        let identify = |path: &Path| Connection::open(path).ok()?.identify(self.context).ok();
        let sockets = self.home.sockets()?;
        Ok(sockets.iter().filter_map(|s| Some(identify(&s.path)?.browser_id)).collect())
    }

    fn await_answer(
        &self,
        child: &mut Child,
        complaints: &mpsc::Receiver<String>,
        others: &[String],
    ) -> Outcome<String> {
        let limit = self.context.timeout.unwrap_or(START_TIMEOUT_MS);
        let deadline = Instant::now() + Duration::from_millis(limit.into());
        let why = loop {
            if let Some(id) = self.answering()?.into_iter().find(|id| !others.contains(id)) {
                return Ok(id);
            }
            if let Ok(complaint) = complaints.try_recv() {
                break format!("refused the extension ({complaint}) — use Chromium");
            }
            if let Some(status) = child.try_wait().map_err(io_failure("watch", &self.program))? {
                break self.why_it_ended(status);
            }
            if Instant::now() > deadline {
                let log = self.log();
                break format!("did not answer within {limit} ms — see {}", log.display());
            }
            thread::sleep(POLL);
        };
        Err(Code::NoBrowser.because(format!("{} {why}", self.program.display())))
    }

    fn why_it_ended(&self, status: std::process::ExitStatus) -> String {
        let log = fs::read_to_string(self.log()).unwrap_or_default();
        let last = log.lines().last().unwrap_or_default();
        let last = shortened(last.rsplit_once("] ").map_or(last, |(_, message)| message), 200);
        let advice = match self.launch.headless || status.success() {
            true => "close any browser that uses this profile",
            false => "pass --headless if there is no display",
        };
        format!("ended at once ({status}) {last} — {advice}, or see {}", self.log().display())
    }
}
