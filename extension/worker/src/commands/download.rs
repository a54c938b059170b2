//! `download`, and the downloads that other actions start.

use std::cell::Cell;

use reins_shared::{
    command::Target,
    failure::{Code, Outcome},
    reply::Report,
};

use super::{aftermath::Watch, aim::Aim, pointer};
use crate::{
    chrome::{self, Download},
    debugger,
    gate::Permit,
    page::protocol::Action,
    tabs::{self, Happening},
    waiting,
};

/// How long a click has to start its download.
const START_MS: u32 = 10_000;

thread_local! {
    static CHANGES: Cell<u64> = const { Cell::new(0) };
}

pub fn on_download_changed() {
    CHANGES.set(CHANGES.get() + 1);
}

/// The URLs that the tab began to download. A popup that did so closes without a word.
fn urls(watch: &Watch) -> Vec<String> {
    watch.happened(|happening| match happening {
        Happening::Download { url } => Some(url.clone()),
        Happening::Opened { tab, url } if tabs::known(*tab).is_none() => Some(url.clone()),
        _ => None,
    })
}

pub fn has_begun(watch: &Watch) -> bool {
    !urls(watch).is_empty()
        && !watch.saw(|happening| matches!(happening, Happening::Blocked { .. }))
        || watch.saw(|happening| matches!(happening, Happening::Download { .. }))
}

/// Waits for the tab's download to end, and returns it as it then stands.
async fn follow(watch: &Watch, ms: u32) -> Option<Download> {
    let mut latest = None;
    let following = async {
        loop {
            let seen = CHANGES.get();
            let (urls, all) =
                (urls(watch), chrome::downloads_since(watch.time).await.unwrap_or_default());
            latest = all
                .into_iter()
                .find(|item| urls.contains(&item.url) || urls.contains(&item.final_url));
            if latest.as_ref().is_some_and(|item| item.state != "in_progress") {
                break;
            }
            waiting::until(|| CHANGES.get() != seen).await;
        }
    };
    waiting::within(ms, following).await;
    latest
}

pub async fn describe(watch: &Watch, report: &mut Report, ms: u32) {
    match follow(watch, ms).await {
        Some(Download { state, filename, .. }) if state == "complete" => {
            report.file = Some(filename)
        }
        Some(Download { error: Some(error), .. }) => {
            report.errors.push(format!("the download failed ({error})"))
        }
        Some(Download { filename, .. }) if filename.is_empty() => {
            report.notes.push(
                "a download is waiting for the person to allow it or to choose a folder".into(),
            );
        }
        Some(Download { filename, .. }) => {
            report.notes.push(format!("still downloading to {filename}"))
        }
        None => {}
    }
}

pub async fn download(top: &Permit, target: &Target) -> Outcome<Report> {
    debugger::attach_for_input(top).await?;
    let watch = Watch::start(top);
    let what = ("downloaded from", Aim::At(target.required()?), Action::Click);
    let mut report = pointer::point(&watch, top, what, pointer::left_click).await?;
    if report.file.is_some() {
        return Ok(report);
    }
    let refusals = || {
        watch.happened(|happening| match happening {
            Happening::Blocked { refusal, .. } => Some(refusal.clone()),
            _ => None,
        })
    };
    watch
        .soon(START_MS, || {
            has_begun(&watch) || watch.refused_navigation().is_some() || !report.blocked.is_empty()
        })
        .await;
    if !has_begun(&watch) {
        let nothing = || {
            Code::NoEffect
                .because("the click started no download — take a snapshot to see what it did")
        };
        return Err(refusals().pop().unwrap_or_else(nothing));
    }
    (report.notes, report.errors) = Default::default();
    describe(&watch, &mut report, top.call().patience(u32::MAX)).await;
    match (&report.file, report.errors.first(), report.notes.first()) {
        (Some(_), ..) => Ok(report),
        (_, Some(error), _) => Err(refusals()
            .pop()
            .unwrap_or_else(|| Code::Io.because(format!("{error} — try again")))),
        (_, _, note) => {
            let state = note.map_or("the download has not begun", String::as_str);
            Err(Code::Timeout.because(format!("timed out: {state} — raise --timeout")))
        }
    }
}
