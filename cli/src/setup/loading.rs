//! Gets the extension into a browser that is being launched.

use std::{io, path::Path, process::Command, sync::mpsc};

/// Arranges for the command to load the extension. The browser's complaint, if it has one, arrives
/// on the channel.
pub fn arrange(command: &mut Command, extension: &Path) -> io::Result<mpsc::Receiver<String>> {
    #[cfg(unix)]
    if branded::is_chrome(command.get_program()) {
        return branded::load(command, extension);
    }
    command.arg(format!("--load-extension={}", extension.display()));
    Ok(mpsc::channel().1)
}

/// Google's own builds ignore `--load-extension`, and load one over their debugging pipe instead.
#[cfg(unix)]
mod branded {
    use std::{
        ffi::OsStr,
        io::{BufRead, BufReader, Write},
        os::fd::OwnedFd,
        thread,
    };

    use command_fds::{CommandFdExt, FdMapping};
    use serde_json::{Value, json};

    use super::*;

    pub fn is_chrome(program: &OsStr) -> bool {
        Command::new(program).arg("--version").output().is_ok_and(|output| {
            let version = String::from_utf8_lossy(&output.stdout);
            version.starts_with("Google Chrome") && !version.contains("for Testing")
        })
    }

    pub fn load(command: &mut Command, extension: &Path) -> io::Result<mpsc::Receiver<String>> {
        let (browser_reads, mut calls) = io::pipe()?;
        let (answers, browser_writes) = io::pipe()?;
        let call =
            json!({"id": 1, "method": "Extensions.loadUnpacked", "params": {"path": extension}});
        write!(calls, "{call}\0")?;
        // Chrome quits when its pipe closes. Holding the other end itself, it outlives us, and no
        // other program is left with a way to drive it.
        let ends: [OwnedFd; 3] = [browser_reads.into(), browser_writes.into(), calls.into()];
        let mappings = ends.into_iter().zip(3..);
        command
            .args(["--remote-debugging-pipe", "--enable-unsafe-extension-debugging"])
            .fd_mappings(
                mappings.map(|(parent_fd, child_fd)| FdMapping { parent_fd, child_fd }).collect(),
            )
            .map_err(io::Error::other)?;

        let (complain, complaints) = mpsc::channel();
        thread::spawn(move || {
            let answer = BufReader::new(answers).split(0).next()?.ok()?;
            let answer: Value = serde_json::from_slice(&answer).ok()?;
            complain.send(answer.pointer("/error/message")?.as_str()?.to_owned()).ok()
        });
        Ok(complaints)
    }
}
