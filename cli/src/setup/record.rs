//! What `install` and `launch` have done, so that it can be checked and undone.

use std::{
    fs::{self, File},
    io,
    path::PathBuf,
};

use reins_host::{Home, create_private_folder, io_failure};
use reins_shared::failure::{Code, Outcome};
use serde::{Deserialize, Serialize};

use super::{registration::Registration, remove, replace_file, running::Launched};

#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Record {
    /// The binary that browsers start as their host.
    pub binary: Option<PathBuf>,
    pub registrations: Vec<Registration>,
    pub launched: Vec<Launched>,
}

fn path(home: &Home) -> PathBuf {
    home.path().join("installed.json")
}

impl Record {
    /// Leaves out browsers that have ended, and profiles that were deleted.
    pub fn read(home: &Home) -> Outcome<Self> {
        let path = path(home);
        let mut record: Self = match fs::read(&path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => Self::default(),
            read => serde_json::from_slice(&read.map_err(io_failure("read", &path))?).map_err(
                |error| {
                    Code::Io.because(format!(
                        "{} is damaged: {error} — delete it and run `reins install`",
                        path.display()
                    ))
                },
            )?,
        };
        record.registrations.retain(|r| r.manifest.exists() || r.user_data_dir.exists());
        record.launched.retain(Launched::is_running);
        Ok(record)
    }

    /// Changes the record, one process at a time. What was done before a failure is recorded too.
    pub fn change<T>(home: &Home, change: impl FnOnce(&mut Self) -> Outcome<T>) -> Outcome<T> {
        let lock_path = path(home).with_extension("lock");
        create_private_folder(home.path()).map_err(io_failure("create", home.path()))?;
        let lock = File::create(&lock_path).map_err(io_failure("write", &lock_path))?;
        lock.lock().map_err(io_failure("lock", &lock_path))?;
        let mut record = Self::read(home)?;
        let outcome = change(&mut record);
        record.write(home)?;
        outcome
    }

    pub fn write(&self, home: &Home) -> Outcome<()> {
        let path = path(home);
        if self.binary.is_none() && self.launched.is_empty() {
            return remove(&path);
        }
        let text = serde_json::to_vec_pretty(self).map_err(io::Error::from);
        replace_file(&path, text.map_err(io_failure("write", &path))?, false)
    }
}
