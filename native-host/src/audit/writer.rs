//! Appends entries, owns up to those that it lost, and removes old files.

use std::{
    fs::{self, File},
    io::{self, Read, Seek, SeekFrom, Write},
    path::PathBuf,
};

use jiff::{Timestamp, ToSpan, civil::Date, tz::Offset};
use reins_shared::{
    Millis,
    audit::{Entry, FORMAT},
};

use super::{FILE_EXTENSION, GAP};
use crate::{
    Home,
    home::{files_in, open_private},
    log,
};

const KEPT_DAYS: i32 = 30;

pub struct Writer {
    home: Home,
    pruned_on: Option<Date>,
    gap: Option<Gap>,
}

/// Entries that could not be written.
struct Gap {
    time: Millis,
    browser: String,
    count: u64,
    cause: String,
}

impl Gap {
    fn entry(&self) -> Entry {
        Entry {
            version: FORMAT,
            time: self.time,
            browser: self.browser.clone(),
            caller: "(host)".into(),
            command: GAP.into(),
            outcome: "io".into(),
            detail: Some(format!("entries lost: {} ({})", self.count, self.cause)),
            ..Entry::default()
        }
    }
}

impl Writer {
    pub fn new(home: &Home) -> Self {
        let mut writer = Self { home: home.clone(), pruned_on: None, gap: None };
        writer.prune(today());
        writer
    }

    /// The error is a warning for the caller.
    pub fn append(&mut self, entry: &Entry) -> Result<(), String> {
        let Err(error) = self.close_gap().and_then(|()| self.write(entry)) else { return Ok(()) };
        let warning = format!(
            "the audit log in {} cannot be written: {error} — this is not recorded; check that \
             folder and its disk",
            self.home.audit().display()
        );
        let gap = self.gap.get_or_insert_with(|| {
            log::note(&self.home, &warning);
            Gap {
                time: entry.time,
                browser: entry.browser.clone(),
                count: 0,
                cause: error.to_string(),
            }
        });
        gap.count += 1;
        Err(warning)
    }

    /// Records entries that never arrived.
    pub fn note_lost(&mut self, browser: &str, count: u64, cause: &str) {
        let time = Timestamp::now().as_millisecond().unsigned_abs();
        let gap = Gap { time, browser: browser.into(), count, cause: cause.into() };
        // If this fails too, it is counted as lost.
        self.append(&gap.entry()).ok();
    }

    fn close_gap(&mut self) -> io::Result<()> {
        if let Some(entry) = self.gap.as_ref().map(Gap::entry) {
            self.write(&entry)?;
            self.gap = None;
        }
        Ok(())
    }

    /// The file is opened each time: one that was removed would swallow entries without an error.
    fn write(&mut self, entry: &Entry) -> io::Result<()> {
        let today = today();
        self.prune(today);
        let mut file = open_private(&file_for(&self.home, today))?;
        let mut line = if ends_mid_line(&mut file)? { vec![b'\n'] } else { Vec::new() };
        serde_json::to_writer(&mut line, entry)?;
        line.push(b'\n');
        // One write, so that lines from several hosts never mix.
        file.write_all(&line)
    }

    fn prune(&mut self, today: Date) {
        if self.pruned_on.replace(today) == Some(today) {
            return;
        }
        let oldest_kept = today.saturating_sub(KEPT_DAYS.days());
        for path in files_in(&self.home.audit(), FILE_EXTENSION).unwrap_or_default() {
            let day = path.file_stem().and_then(|stem| stem.to_str()?.parse::<Date>().ok());
            if day.is_some_and(|day| day < oldest_kept) {
                // Another host may have been first, and tomorrow brings another try.
                fs::remove_file(path).ok();
            }
        }
    }
}

impl Drop for Writer {
    fn drop(&mut self) {
        if self.close_gap().is_err()
            && let Some(gap) = &self.gap
        {
            log::note(&self.home, &format!("audit entries lost: {} ({})", gap.count, gap.cause));
        }
    }
}

/// Whether today's file can be opened as a host would open it.
pub fn check_writable(home: &Home) -> io::Result<()> {
    open_private(&file_for(home, today())).map(drop)
}

fn file_for(home: &Home, day: Date) -> PathBuf {
    home.audit().join(format!("{day}.{FILE_EXTENSION}"))
}

fn today() -> Date {
    Offset::UTC.to_datetime(Timestamp::now()).date()
}

fn ends_mid_line(file: &mut File) -> io::Result<bool> {
    if file.metadata()?.len() == 0 {
        return Ok(false);
    }
    let mut last = [0];
    file.seek(SeekFrom::End(-1))?;
    file.read_exact(&mut last)?;
    Ok(last != *b"\n")
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::audit::Reader;

    fn entry(command: &str) -> Entry {
        Entry { command: command.into(), ..Entry::default() }
    }

    fn commands(reader: &mut Reader, last: usize) -> (Vec<String>, usize) {
        let found = reader.read(last, |_| true).unwrap();
        (found.entries.into_iter().map(|entry| entry.command).collect(), found.warnings.len())
    }

    #[test]
    fn a_torn_line_is_reported_and_spoils_no_other() {
        let folder = tempfile::tempdir().unwrap();
        let home = Home::at(folder.path()).unwrap();
        let mut writer = Writer::new(&home);
        writer.append(&entry("one")).unwrap();
        open_private(&file_for(&home, today())).unwrap().write_all(b"{\"vers").unwrap();
        assert_eq!(commands(&mut Reader::new(&home), 9), (vec!["one".into()], 1));
        writer.append(&entry("two")).unwrap();
        assert_eq!(commands(&mut Reader::new(&home), 9), (vec!["one".into(), "two".into()], 1));
    }

    #[test]
    fn a_reader_goes_on_from_where_it_stopped() {
        let folder = tempfile::tempdir().unwrap();
        let home = Home::at(folder.path()).unwrap();
        let (mut writer, mut reader) = (Writer::new(&home), Reader::new(&home));
        writer.append(&entry("yesterday")).unwrap();
        fs::rename(file_for(&home, today()), file_for(&home, today() - 1.day())).unwrap();
        writer.append(&entry("one")).unwrap();
        writer.append(&entry("two")).unwrap();
        assert_eq!(commands(&mut reader, 1).0, ["two"]);
        writer.append(&entry("three")).unwrap();
        assert_eq!(commands(&mut reader, 9).0, ["three"]);
        assert_eq!(commands(&mut reader, 9), (vec![], 0));
        assert_eq!(commands(&mut Reader::new(&home), 9).0, ["yesterday", "one", "two", "three"]);
    }

    #[test]
    fn files_are_kept_for_thirty_days() {
        let folder = tempfile::tempdir().unwrap();
        let home = Home::at(folder.path()).unwrap();
        let files = [30, 31].map(|age| file_for(&home, today() - age.days()));
        files.iter().for_each(|path| drop(open_private(path).unwrap()));
        Writer::new(&home);
        assert_eq!(files.map(|path| path.exists()), [true, false]);
    }
}
