//! What an action set off. It waits only on evidence of work, and each wait has a bound.

use std::rc::Rc;

use reins_shared::{
    Millis, TabId,
    failure::{Code, Failure, Outcome},
    policy::{Place, Tier},
    reply::Report,
    text::{quoted, shortened},
};

use super::{download, snapshot};
use crate::{
    chrome,
    debugger::{Exchange, redact},
    gate::Permit,
    page::{
        self,
        lines::{self, Shown},
        protocol::{About, Line, Settle, Settled},
    },
    tabs::{self, Happening, Mark, Surface, Tab},
    waiting,
};

/// From a page's asking to leave or to open a window, to the browser's starting on it.
const START_MS: u32 = 300;
const NAVIGATION_MS: u32 = 10_000;
const POPUP_MS: u32 = 2000;
const REQUESTS_MS: u32 = 1000;
const CHANGES_MS: u32 = 500;
const DOWNLOAD_MS: u32 = 1500;
const GLANCE_CHARS: usize = 2000;
const MAX_CHANGED_LINES: usize = 15;
const MAX_LINE_CHARS: usize = 200;
const MAX_MESSAGES: usize = 5;

/// Where a tab stood before an action.
pub struct Watch {
    top: Permit,
    mark: Mark,
    last_request: u64,
    pub time: Millis,
}

impl Watch {
    pub fn start(top: &Permit) -> Self {
        let tab = top.tab();
        let (mark, last_request) =
            (tab.progress.borrow().mark(), tab.log.borrow().last_exchange_id);
        Self { top: top.clone(), mark, last_request, time: chrome::now() }
    }

    pub fn tab(&self) -> &Rc<Tab> {
        self.top.tab()
    }

    pub fn happened<T>(&self, pick: impl FnMut(&Happening) -> Option<T>) -> Vec<T> {
        self.tab().progress.borrow().since(self.mark).filter_map(pick).collect()
    }

    pub fn saw(&self, is_it: impl Fn(&Happening) -> bool) -> bool {
        self.tab().progress.borrow().since(self.mark).any(is_it)
    }

    /// Waits for a condition, unless the page is stuck or gone.
    pub async fn until(&self, holds: impl Fn() -> bool) {
        let tab = self.tab();
        waiting::until(|| holds() || tab.closed.get() || tab.session.borrow().has_dialog()).await;
    }

    /// As [`Watch::until`], and says whether it ended in time.
    pub async fn soon(&self, ms: u32, holds: impl Fn() -> bool) -> bool {
        waiting::within(self.top.call().patience(ms), self.until(holds)).await.is_some()
    }

    /// Refuses if a denied frame has loaded since, though it may be gone again.
    pub fn require_no_denied_frame(&self) -> Outcome<()> {
        let policy = self.top.policy()?;
        let loaded = self.happened(|happening| match happening {
            Happening::FrameLoaded(place) => Some(place.clone()),
            _ => None,
        });
        let is_unsure =
            self.tab().progress.borrow().has_forgotten_since(self.mark) && policy.restricts_sites();
        let unknown = is_unsure.then_some(Place::Unknown);
        loaded
            .iter()
            .chain(&unknown)
            .try_for_each(|place| policy.judge(place).require(Tier::Read, place))
    }

    pub fn popups(&self) -> Vec<TabId> {
        self.happened(|happening| match happening {
            Happening::Opened { tab, .. } => Some(*tab),
            _ => None,
        })
    }

    /// The guard's refusal of the tab's own navigation.
    pub fn refused_navigation(&self) -> Option<Failure> {
        let refusals = self.happened(|happening| match happening {
            Happening::Blocked { refusal, is_navigation: true } => Some(refusal.clone()),
            _ => None,
        });
        refusals.into_iter().next()
    }

    /// Whether loading began and stopped with no page, as it does for a 204.
    pub fn was_abandoned(&self) -> bool {
        use Happening::*;
        let progress = self.tab().progress.borrow();
        let mut since_start = progress.since(self.mark).skip_while(|h| !matches!(h, Started));
        since_start.any(|h| matches!(h, Stopped))
            && !self.saw(|h| matches!(h, Committed { .. } | Failed { .. }))
            && progress.status.is_some_and(|status| [204, 205].contains(&status))
    }

    pub fn failed_navigation(&self) -> Option<String> {
        let mut endings = self.happened(|happening| match happening {
            Happening::Failed { error } => Some(Some(error.clone())),
            Happening::Committed { .. } => Some(None),
            _ => None,
        });
        endings.pop().flatten()
    }

    /// Waits for the navigations and popups that were asked for, and says whether there were any.
    pub async fn follow_navigation(&self, is_leaving: bool) -> bool {
        use Happening::*;
        let is_asked = is_leaving || self.saw(|h| matches!(h, Leaving | Opening));
        if is_asked {
            let has_begun = |h: &Happening| {
                matches!(h, Started | Committed { .. } | Opened { .. } | Download { .. })
            };
            self.soon(START_MS, || self.saw(has_begun)).await;
        }
        let has_started = self.saw(|h| matches!(h, Started | Committed { .. }));
        if has_started {
            self.soon(NAVIGATION_MS, || !self.tab().progress.borrow().is_navigating()).await;
        }
        let popups: Vec<_> = self.popups().into_iter().filter_map(tabs::known).collect();
        let has_landed = |popup: &Rc<Tab>| {
            let progress = popup.progress.borrow();
            popup.closed.get()
                || progress
                    .since(Mark::default())
                    .any(|h| matches!(h, Committed { .. } | Failed { .. }))
        };
        self.soon(POPUP_MS, || popups.iter().all(has_landed)).await;
        is_asked || has_started || !popups.is_empty()
    }

    /// Waits for the requests that began since, and says whether there were any.
    pub async fn follow_requests(&self, matters: impl Fn(&Exchange) -> bool) -> bool {
        let log = &self.tab().log;
        let were_made = log.borrow().since(self.last_request).any(&matters);

        self.soon(REQUESTS_MS, || !log.borrow().is_busy(self.last_request, &matters)).await;
        were_made
    }

    /// Waits for requests that could change the page or be refused.
    pub async fn follow_work(&self) -> Outcome<bool> {
        let policy = self.top.policy()?;
        let matters = |exchange: &Exchange| {
            !["Image", "Font", "Media", "Ping"].contains(&exchange.kind.as_str())
                || policy.tier(&exchange.place) < Tier::Full
        };
        Ok(self.follow_requests(matters).await)
    }

    /// Asks the document that was acted on how it went. It cannot say if it has left or is stuck.
    pub async fn settle(&self, acted_in: &Permit) -> Outcome<Settled> {
        let call = self.top.call();
        let patience = if call.request.quiet { 0 } else { call.patience(CHANGES_MS) };
        match page::call(acted_in, &Settle { patience }).await {
            Err(failure) if is_interruption(&failure) => {
                Ok(Settled { leaving: failure.code == Code::PageChanged, ..Settled::default() })
            }
            settled => settled,
        }
    }

    /// Verifies an action, follows what it started, and reports.
    pub async fn report(
        &self,
        did: String,
        acted_in: &Permit,
        mut settled: Settled,
    ) -> Outcome<Report> {
        if let Some(failure) = settled.failure.take() {
            return Err(page::explain(acted_in, failure));
        }
        let mut report = Report { did, tab_id: self.tab().id, ..Report::default() };
        if self.top.call().request.quiet {
            return Ok(report);
        }
        let invalid = std::mem::take(&mut settled.invalid);
        let is_top = acted_in.document().parent.is_none();
        let has_navigated = self.follow_navigation(settled.leaving && is_top).await;
        let has_fetched = self.follow_work().await?;
        if has_fetched && !has_navigated {
            self.follow_navigation(false).await;
        }

        if !self.describe_new_page(&mut report).await? {
            if (has_navigated || has_fetched) && !self.tab().session.borrow().has_dialog() {
                settled = self.settle(acted_in).await?;
            }
            describe_changes(&mut report, acted_in, settled);
        }
        report.errors.extend(invalid.iter().take(MAX_MESSAGES).map(|(line, message)| {
            format!(
                "form validation stopped the submit at {}: {}",
                lines::label(acted_in, line),
                quoted(message)
            )
        }));
        self.describe_events(&mut report).await?;
        Ok(report)
    }

    /// Says where the tab is now, if it has left the page.
    pub async fn describe_new_page(&self, report: &mut Report) -> Outcome<bool> {
        match self.describe_if_left(report).await {
            // A popup may close itself as soon as it has saved.
            Err(failure) if failure.code == Code::TabGone => {
                report.notes.push("the tab has closed".into());
                Ok(true)
            }
            described => described,
        }
    }

    async fn describe_if_left(&self, report: &mut Report) -> Outcome<bool> {
        let tab = self.tab();
        if tab.closed.get() {
            return Err(tabs::gone(tab.id));
        }
        if tab.progress.borrow().heading.is_some() && self.saw(|h| matches!(h, Happening::Started))
        {
            report.notes.push("a navigation is still under way; use `reins wait`".into());
        }
        if !self.saw(|h| matches!(h, Happening::Committed { .. } | Happening::Failed { .. })) {
            return Ok(false);
        }
        self.describe_page(report).await.map(|()| true)
    }

    pub async fn describe_page(&self, report: &mut Report) -> Outcome<()> {
        let page = match self.top.current_page().await {
            Ok(page) => page,
            // Nothing is told of a page that may not be read.
            Err(refusal) if refusal.code == Code::PolicyDenied => {
                report.blocked.push(refusal.message);
                return Ok(());
            }
            Err(failure) => return Err(failure),
        };
        report.url = Some(page.document().url.clone());
        report.status = self.tab().progress.borrow().status;
        if page.document().surface == Surface::Error {
            let error = self.failed_navigation().unwrap_or_default();
            report.errors.push(format!("the browser shows its error page ({error})"));
        }
        let glance = async {
            if self.top.call().request.quiet {
                None
            } else {
                snapshot::glance(&page, GLANCE_CHARS).await.ok()
            }
        };
        let reading = async {
            // Otherwise each of the two would inject the page script.
            drop(page::connect(&page).await);
            futures_util::join!(page::call(&page, &About {}), glance)
        };
        let read = waiting::within(self.top.call().patience(NAVIGATION_MS), reading).await;
        if let Some((Ok(about), snapshot)) = read {
            report.status = Some(about.status).filter(|status| *status != 0).or(report.status);
            (report.url, report.title, report.snapshot) =
                (Some(about.url), Some(about.title), snapshot);
        }
        Ok(())
    }

    /// Adds dialogs, popups, downloads, page errors and the guard's refusals.
    pub async fn describe_events(&self, report: &mut Report) -> Outcome<()> {
        if download::has_begun(self) {
            download::describe(self, report, self.top.call().patience(DOWNLOAD_MS)).await;
        }
        let policy = self.top.policy()?;
        report.dialog = self.tab().session.borrow().dialog(&policy);
        let mut refusals = Vec::new();
        for happening in self.happened(|happening| Some(happening.clone())) {
            match happening {
                Happening::Threw { seen, text } if seen.is_readable(&policy) => {
                    report.errors.push(
                        shortened(&redact::text(&text, &policy), MAX_LINE_CHARS).into_owned(),
                    );
                }
                Happening::Blocked { refusal, .. } => refusals.push(refusal.message),
                Happening::Opened { tab, url } => {
                    // The guard is about to close a popup that it refused.
                    let is_refused =
                        url.starts_with("http") && policy.tier(&Place::of(&url)) < Tier::Full;
                    report
                        .new_tabs
                        .extend(tabs::known(tab).filter(|_| !is_refused).map(|tab| tab.id));
                }
                _ => {}
            }
        }
        for refusal in refusals {
            if !report.blocked.contains(&refusal) {
                report.blocked.push(refusal);
            }
        }
        report.errors.dedup();
        report.errors.truncate(MAX_MESSAGES);
        report.blocked.truncate(MAX_MESSAGES);
        Ok(())
    }

    /// For commands that return a value: what else the caller should know, a line each.
    pub async fn notes(&self) -> Outcome<Vec<String>> {
        if self.top.call().request.quiet {
            return Ok(Vec::new());
        }
        self.follow_navigation(false).await;
        let policy = self.top.policy()?;
        self.follow_requests(|exchange| policy.tier(&exchange.place) < Tier::Full).await;
        let mut report = Report::default();
        self.describe_events(&mut report).await?;
        let opened = report.new_tabs.iter().map(|tab| format!("opened tab {tab}"));
        let saved = report.file.map(|file| format!("downloaded {file}"));
        Ok(report.blocked.into_iter().chain(opened).chain(saved).chain(report.notes).collect())
    }
}

/// Whether the page could not answer because the action made it leave, close or show a dialog.
pub fn is_interruption(failure: &Failure) -> bool {
    matches!(failure.code, Code::PageChanged | Code::DialogOpen | Code::TabGone)
}

fn describe_changes(report: &mut Report, permit: &Permit, settled: Settled) {
    let show =
        |lines: &[Line]| lines.iter().map(|line| lines::show(permit, line)).collect::<Vec<_>>();
    let (before, after) = (show(&settled.before), show(&settled.after));
    let (added, removed) = lines::diff(&before, &after);
    let unshown = [&added, &removed].map(|lines| lines.len().saturating_sub(MAX_CHANGED_LINES));
    if let more @ 1.. = unshown.iter().sum::<usize>() {
        report.notes.push(format!("{more} more lines changed; take a snapshot"));
    }
    let capped = |lines: Vec<&Shown>| {
        lines
            .iter()
            .take(MAX_CHANGED_LINES)
            .map(|line| shortened(&line.text, MAX_LINE_CHARS).into_owned())
            .collect()
    };
    (report.added, report.removed) = (capped(added), capped(removed));
    if settled.busy {
        report.notes.push("the page is still changing; use `reins wait` or a snapshot".into());
    }
    match permit.document().parent {
        None => report.url = settled.url,
        Some(_) if settled.leaving => {
            report.notes.push("the frame is loading another page; take a snapshot".into())
        }
        Some(_) => {}
    }
}
