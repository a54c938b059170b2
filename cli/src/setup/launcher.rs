//! The script that a browser starts. A browser has none of the shell's environment and passes no
//! arguments of ours, so this is where the host learns its home.

use std::{
    env,
    path::{Path, PathBuf},
};

use reins_host::{HOME_VARIABLE, Home};
use reins_shared::failure::{Code, Outcome};

pub fn path(home: &Home) -> PathBuf {
    home.path().join(if cfg!(windows) { "host.bat" } else { "host.sh" })
}

pub fn this_binary() -> Outcome<PathBuf> {
    env::current_exe().map_err(|error| Code::Io.because(format!("cannot find myself: {error}")))
}

pub fn script(home: &Home, binary: &Path) -> Outcome<String> {
    let (home, binary) = (quoted(home.path())?, quoted(binary)?);
    Ok(if cfg!(windows) {
        format!(
            "@echo off\r\nchcp 65001 >nul <nul\r\nset \"{HOME_VARIABLE}={home}\"\r\n\"{binary}\" %*\r\n"
        )
    } else {
        format!("#!/bin/sh\nexport {HOME_VARIABLE}={home}\nexec {binary} \"$@\"\n")
    })
}

fn quoted(path: &Path) -> Outcome<String> {
    let quoted = path.to_str().and_then(|text| match cfg!(windows) {
        true => Some(text.replace('%', "%%")),
        false => shlex::try_quote(text).ok().map(String::from),
    });
    quoted.ok_or_else(|| {
        Code::Usage.because(format!("{} is not UTF-8 — use another path", path.display()))
    })
}
