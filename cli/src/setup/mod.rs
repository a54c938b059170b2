//! The commands that set reins up and check it: `install`, `uninstall`, `launch`, `doctor`, `logs`.

pub mod doctor;
mod extension;
pub mod install;
mod known;
pub mod launch;
mod launcher;
mod loading;
pub mod logs;
mod record;
mod registration;
mod running;

use std::{
    fs, io,
    path::{self, Path, PathBuf},
};

use clap::Args;
use reins_host::{create_private_folder, io_failure};
use reins_shared::failure::Outcome;

#[derive(Debug, Args)]
pub struct ProfileFlag {
    /// Only the browser that runs with this data folder
    #[arg(long, value_name = "DIR")]
    user_data_dir: Option<PathBuf>,
}

/// One spelling of a folder, whether or not it exists yet.
fn spelled_out(folder: &Path) -> Outcome<PathBuf> {
    Ok(path::absolute(folder).map_err(io_failure("find", folder))?.components().collect())
}

/// Replaces a file in one step, so that a browser never reads half of it.
fn replace_file(path: &Path, content: impl AsRef<[u8]>, executable: bool) -> Outcome<()> {
    let write = || {
        path.parent().map_or(Ok(()), create_private_folder)?;
        let draft = path.with_added_extension("new");
        fs::write(&draft, content)?;
        if executable {
            #[cfg(unix)]
            fs::set_permissions(&draft, std::os::unix::fs::PermissionsExt::from_mode(0o700))?;
        }
        fs::rename(draft, path)
    };
    write().map_err(io_failure("write", path))
}

/// Removes a file or a folder, if it is there.
fn remove(path: &Path) -> Outcome<()> {
    match if path.is_dir() { fs::remove_dir_all(path) } else { fs::remove_file(path) } {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(()),
        removed => removed.map_err(io_failure("remove", path)),
    }
}
