//! The hosts' own log: starts, ends and faults. It never holds a request or a response.

use std::{
    fs,
    io::{self, Write},
    path::PathBuf,
    process,
};

use jiff::Timestamp;
use reins_shared::{failure::Outcome, text::one_line};

use crate::{Home, home::open_private, io_failure};

/// A file this large becomes the older of the two that are kept.
const ROTATE_BYTES: u64 = 128 << 10;

/// The older file, and the current one.
pub fn files(home: &Home) -> [PathBuf; 2] {
    ["host.old.log", "host.log"].map(|name| home.logs().join(name))
}

pub(crate) fn note(home: &Home, text: &str) {
    let line = format!("{:.3} [{}] {}\n", Timestamp::now(), process::id(), one_line(text));
    if append(home, &line).is_err() {
        // The browser passes this on to its own standard error.
        io::stderr().write_all(line.as_bytes()).ok();
    }
}

fn append(home: &Home, line: &str) -> io::Result<()> {
    let [older, current] = files(home);
    if fs::metadata(&current).is_ok_and(|file| file.len() > ROTATE_BYTES) {
        fs::rename(&current, older)?;
    }
    open_private(&current)?.write_all(line.as_bytes())
}

/// Every line that is kept, oldest first.
pub fn lines(home: &Home) -> Outcome<Vec<String>> {
    let mut lines = Vec::new();
    for path in files(home).iter().filter(|path| path.exists()) {
        let bytes = fs::read(path).map_err(io_failure("read", path))?;
        lines.extend(String::from_utf8_lossy(&bytes).lines().map(str::to_owned));
    }
    Ok(lines)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_log_is_bounded_and_keeps_the_newest_lines() {
        let folder = tempfile::tempdir().unwrap();
        let home = Home::at(folder.path()).unwrap();
        (0..1000).for_each(|n| note(&home, &format!("{}\n{n}", "x".repeat(1000))));
        let lines = lines(&home).unwrap();
        assert!(lines.concat().len() < 2 * ROTATE_BYTES as usize + 4000);
        assert!(lines.last().unwrap().ends_with("x\\n999"));
    }
}
