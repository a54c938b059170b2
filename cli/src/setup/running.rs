//! A browser that `launch` started. A process id alone could come to mean another program, so the
//! process must also have this profile on its command line.

use std::{
    path::{Path, PathBuf},
    thread,
    time::{Duration, Instant},
};

use reins_host::Home;
use reins_shared::failure::{Code, Outcome};
use serde::{Deserialize, Serialize};
use sysinfo::{Pid, Process, ProcessRefreshKind, ProcessesToUpdate, Signal, System, UpdateKind};

pub const POLL: Duration = Duration::from_millis(20);
const QUIT_TIME: Duration = Duration::from_secs(10);

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Launched {
    pub user_data_dir: PathBuf,
    pub pid: u32,
    /// Known once it has answered.
    pub browser_id: Option<String>,
}

pub fn profile_flag(profile: &Path) -> String {
    format!("--user-data-dir={}", profile.display())
}

impl Launched {
    fn with_process<T>(&self, act: impl FnOnce(&Process) -> T) -> Option<T> {
        let (pid, mut system) = (Pid::from_u32(self.pid), System::new());
        let wanted = ProcessRefreshKind::nothing().with_cmd(UpdateKind::Always);
        system.refresh_processes_specifics(ProcessesToUpdate::Some(&[pid]), true, wanted);
        let flag = profile_flag(&self.user_data_dir);
        // Chrome rewrites its arguments as one string.
        let has_flag =
            |process: &&Process| process.cmd().iter().any(|a| a.to_string_lossy().contains(&flag));
        system.process(pid).filter(has_flag).map(act)
    }

    pub fn is_running(&self) -> bool {
        self.with_process(|_| ()).is_some()
    }

    /// A host outlives its browser by a moment.
    fn has_ended(&self, home: &Home) -> bool {
        let listens = |id: &String| reins_host::connect(&home.socket(id)).is_ok();
        !self.is_running() && !self.browser_id.as_ref().is_some_and(listens)
    }

    /// Asks it to quit, and kills it if it will not.
    pub fn stop(&self, home: &Home) -> Outcome<()> {
        for signal in [Signal::Term, Signal::Kill] {
            // Windows has only the second.
            if self.with_process(|process| process.kill_with(signal)) == Some(None) {
                continue;
            }
            let deadline = Instant::now() + QUIT_TIME;
            while Instant::now() < deadline {
                if self.has_ended(home) {
                    return Ok(());
                }
                thread::sleep(POLL);
            }
        }
        Err(Code::Io.because(format!("the browser will not end — end process {}", self.pid)))
    }
}
