//! Reads the newest entries, and then whatever is added.

use std::{
    collections::HashMap,
    fs::File,
    io::{self, Read, Seek, SeekFrom},
    path::{Path, PathBuf},
};

use reins_shared::{audit::Entry, failure::Outcome};

use super::FILE_EXTENSION;
use crate::{Home, home::files_in, io_failure};

pub struct Reader {
    folder: PathBuf,
    /// How much of each file has been seen.
    offsets: HashMap<PathBuf, u64>,
}

#[derive(Debug, Default)]
pub struct Found {
    /// Oldest first.
    pub entries: Vec<Entry>,
    /// One for each file with lines that could not be read.
    pub warnings: Vec<String>,
}

impl Reader {
    pub fn new(home: &Home) -> Self {
        Self { folder: home.audit(), offsets: HashMap::new() }
    }

    /// The `last` entries that `keep` accepts, of those added since the previous call. To follow
    /// the log, call it again.
    pub fn read(&mut self, last: usize, keep: impl Fn(&Entry) -> bool) -> Outcome<Found> {
        let files = files_in(&self.folder, FILE_EXTENSION);
        let mut found = Found::default();
        let mut offsets = HashMap::new();
        for path in files.map_err(io_failure("read", &self.folder))?.into_iter().rev() {
            let seen = self.offsets.get(&path).copied();
            match found.take_from(&path, seen, last, &keep) {
                Ok(offset) => drop(offsets.insert(path, offset)),
                // It was pruned just now.
                Err(error) if error.kind() == io::ErrorKind::NotFound => {}
                Err(error) => return Err(io_failure("read", &path)(error)),
            }
        }
        self.offsets = offsets;
        found.entries.reverse();
        Ok(found)
    }
}

impl Found {
    /// Adds a file's entries, newest first, and returns where its whole lines end.
    fn take_from(
        &mut self,
        path: &Path,
        seen: Option<u64>,
        last: usize,
        keep: impl Fn(&Entry) -> bool,
    ) -> io::Result<u64> {
        let mut file = File::open(path)?;
        let length = file.metadata()?.len();
        if self.entries.len() >= last {
            return Ok(length);
        }
        // A file that has shrunk is a new file.
        let start = file.seek(SeekFrom::Start(seen.filter(|seen| *seen <= length).unwrap_or(0)))?;
        let mut bytes = Vec::new();
        file.read_to_end(&mut bytes)?;

        let mut lines = bytes.rsplit(|byte| *byte == b'\n');
        let unfinished = lines.next().unwrap_or_default();
        let mut unreadable = usize::from(seen.is_none() && !unfinished.is_empty());
        for line in lines.filter(|line| !line.is_empty()) {
            match serde_json::from_slice(line) {
                Ok(entry) if keep(&entry) => self.entries.push(entry),
                Ok(_) => {}
                Err(_) => unreadable += 1,
            }
            if self.entries.len() >= last {
                break;
            }
        }
        if unreadable > 0 {
            self.warnings.push(format!("unreadable lines in {}: {unreadable}", path.display()));
        }
        Ok(start + (bytes.len() - unfinished.len()) as u64)
    }
}
