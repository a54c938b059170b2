//! `reins install` and `reins uninstall`.

use std::path::{Path, PathBuf};

use reins_host::Home;
use reins_shared::{
    failure::{Code, Outcome},
    text::one_line,
};
use serde::Serialize;

use super::{
    ProfileFlag, extension,
    known::{self, BROWSERS, Browser, CHROME},
    launcher,
    record::Record,
    registration::Registration,
    remove, replace_file, spelled_out,
};
use crate::{embedded::EXTENSION_ID, output};

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Installed {
    pub extension_dir: PathBuf,
    extension_id: &'static str,
    registrations: Vec<Registration>,
    /// Whether the extension's files were those of another build.
    pub refreshed: bool,
}

impl Installed {
    fn new(home: &Home, registrations: Vec<Registration>, refreshed: bool) -> Self {
        let extension_dir = home.extension();
        Self { extension_dir, extension_id: EXTENSION_ID, registrations, refreshed }
    }

    fn print(&self, json: bool, verb: &str, closing: &str) -> Outcome<()> {
        output::emit(json, self, |out| {
            for Registration { browser, manifest, .. } in &self.registrations {
                let line = format!("{verb} {browser}: {}", manifest.display());
                writeln!(out, "{}", one_line(&line))?;
            }
            writeln!(out, "{closing}")
        })
    }
}

pub fn install(flag: &ProfileFlag, json: bool) -> Outcome<()> {
    let home = Home::locate()?;
    let wanted = match &flag.user_data_dir {
        Some(folder) => vec![for_folder(&home, &CHROME, &spelled_out(folder)?)],
        None => for_present_browsers(&home)?,
    };
    let installed = Record::change(&home, |record| apply(&home, record, wanted))?;
    let folder = installed.extension_dir.to_string_lossy();
    let closing = if installed.refreshed {
        format!(
            "Refreshed the extension in {folder}\nRestart the browser to run it. Your rules stay."
        )
    } else {
        format!(
            "\nOne step is left, once for each browser profile: open chrome://extensions, turn on\n\
             Developer mode, choose \"Load unpacked\" and pick this folder:\n\n  {folder}\n\n\
             Then check with `reins doctor`."
        )
    };
    installed.print(json, "Registered the host with", &closing)
}

pub(super) fn for_folder(home: &Home, browser: &Browser, folder: &Path) -> Registration {
    Registration::new(home, "a separate profile", browser, folder)
}

/// The browsers that this user has run or, in a fresh home folder, those that are installed.
fn for_present_browsers(home: &Home) -> Outcome<Vec<Registration>> {
    let those = |is_present: fn(&Browser, &Path) -> bool| -> Vec<_> {
        let register = |browser: &Browser| {
            let data = browser.data_folder().filter(|data| is_present(browser, data))?;
            Some(Registration::new(home, browser.name, browser, &data))
        };
        BROWSERS.iter().filter_map(register).collect()
    };
    let mut found = those(|_, data| data.is_dir());
    if found.is_empty() {
        found = those(|browser, _| browser.program().is_some());
    }
    let confined = known::confined_browsers();
    if found.is_empty() {
        return Err(Code::NoBrowser.because(confined.into_iter().next().unwrap_or_else(|| {
            "found no Chromium-family browser — install one, or pass --user-data-dir".into()
        })));
    }
    confined.iter().for_each(|explanation| output::warn(explanation));
    Ok(found)
}

pub(super) fn apply(
    home: &Home,
    record: &mut Record,
    wanted: Vec<Registration>,
) -> Outcome<Installed> {
    let folder = home.extension();
    if record.binary.is_none() && folder.exists() && !extension::is_ours(&folder) {
        return Err(Code::Conflict.because(format!(
            "{} holds something else — move it, or set REINS_HOME to a folder of its own",
            folder.display()
        )));
    }
    let binary = launcher::this_binary()?;
    replace_file(&launcher::path(home), launcher::script(home, &binary)?, true)?;
    record.binary = Some(binary);
    let refreshed = extension::unpack(home)?;
    for registration in &wanted {
        registration.write(home)?;
        let is_same = |known: &Registration| {
            known.user_data_dir == registration.user_data_dir
                && known.manifest == registration.manifest
        };
        if !record.registrations.iter().any(is_same) {
            record.registrations.push(registration.clone());
        }
    }
    Ok(Installed::new(home, wanted, refreshed))
}

pub fn uninstall(flag: &ProfileFlag, json: bool) -> Outcome<()> {
    let home = Home::locate()?;
    let only = flag.user_data_dir.as_deref().map(spelled_out).transpose()?;
    let removed = match Record::read(&home)?.binary {
        Some(_) => Record::change(&home, |record| withdraw(&home, record, only.as_deref()))?,
        None => Vec::new(),
    };
    let closing = if removed.is_empty() {
        "Nothing was registered.".into()
    } else {
        format!(
            "Remove reins at chrome://extensions as well. Logs and captures stay in {}",
            home.path().display()
        )
    };
    Installed::new(&home, removed, false).print(json, "Removed the host from", &closing)
}

fn withdraw(home: &Home, record: &mut Record, only: Option<&Path>) -> Outcome<Vec<Registration>> {
    let mut removed = Vec::new();
    let is_meant = |known: &Registration| only.is_none_or(|only| known.user_data_dir == only);
    while let Some(index) = record.registrations.iter().rposition(is_meant) {
        let registration = record.registrations.remove(index);
        if let Err(failure) = registration.withdraw(home, &record.registrations) {
            record.registrations.push(registration);
            return Err(failure);
        }
        removed.insert(0, registration);
    }
    if record.registrations.is_empty() {
        remove(&home.extension())?;
        remove(&launcher::path(home))?;
        record.binary = None;
    }
    Ok(removed)
}
