//! Reads text that people saved, and words what is wrong with it.

use std::{
    io::{self, Read},
    path::Path,
};

use reins_host::io_failure;
use reins_shared::{
    failure::{Code, Failure, Outcome},
    text::shortened,
};

use crate::disk::Disk;

const MAX_TEXT_BYTES: usize = 16 << 20;

/// All of a source, or nothing if it holds more than `limit` bytes.
pub fn read_within(source: impl Read, limit: usize) -> io::Result<Option<Vec<u8>>> {
    let mut bytes = Vec::new();
    source.take(limit as u64 + 1).read_to_end(&mut bytes)?;
    Ok((bytes.len() <= limit).then_some(bytes))
}

/// Text in UTF-8, or in whichever encoding a byte-order mark names.
pub fn text_of(source: impl Read, name: &Path, limit: usize) -> Outcome<String> {
    let shown = name.display();
    let bytes = read_within(source, limit).map_err(io_failure("read", name))?;
    let bytes = bytes.ok_or_else(|| {
        Code::TooLarge.because(format!("{shown} is too large: the limit is {} MiB", limit >> 20))
    })?;
    match encoding_rs::UTF_8.decode(&bytes) {
        (text, _, false) => Ok(text.into_owned()),
        _ => Err(Code::Usage.because(format!("{shown} is not UTF-8 text — save it as UTF-8"))),
    }
}

pub fn read_text(path: &Path) -> Outcome<String> {
    text_of(Disk::Whole.open(path)?, path, MAX_TEXT_BYTES)
}

pub fn read_token(path: &Path) -> Outcome<String> {
    match read_text(path)?.split_whitespace().collect::<Vec<_>>().as_slice() {
        [token] => Ok((*token).into()),
        _ => Err(Code::Usage.because(format!(
            "{} does not hold one token — put the token in it, and nothing else",
            path.display()
        ))),
    }
}

/// A fault in a config or policy file, with its line and key.
pub fn misread(
    path: &Path,
    line: usize,
    key: Option<&serde_path_to_error::Path>,
    why: &str,
) -> Failure {
    let key = key.map(ToString::to_string).filter(|key| !matches!(key.as_str(), "." | "?"));
    let key = key.map(|key| format!(", key {}", shortened(&key, 80))).unwrap_or_default();
    Code::Usage.because(format!("{}, line {line}{key}: {}", path.display(), shortened(why, 400)))
}
