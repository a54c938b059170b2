//! The documents in a tab, and the site that each belongs to.

use std::{
    cell::{Cell, RefCell},
    collections::HashMap,
    iter,
    rc::Rc,
};

use futures_util::future::join_all;
use reins_shared::{TabId, failure::Outcome, policy::Place};

use super::{Tab, known};
use crate::{
    chrome::{self, FrameFacts, Injected, TabFacts},
    waiting,
};

/// A hung page cannot say whose it is, and must not hold up a listing.
const PROBE_MS: u32 = 400;
const MAX_REMEMBERED_FRAMES: usize = 2000;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Surface {
    Page,
    /// A page that the browser has put to sleep.
    Frozen,
    /// An empty page that no site made.
    Blank,
    Error,
    /// It has no page: the browser has dropped it, or it has crashed.
    Discarded,
    /// One of the browser's own pages, where extensions cannot run.
    Closed,
}

#[derive(Debug)]
pub struct Document {
    pub id: String,
    pub parent: Option<Rc<Document>>,
    pub url: String,
    pub place: Place,
    pub surface: Surface,
}

impl Document {
    /// The page of a tab that we have just made.
    pub fn blank() -> Rc<Self> {
        let (url, place) = ("about:blank".into(), Place::Hostless);
        Rc::new(Self { id: String::new(), parent: None, url, place, surface: Surface::Blank })
    }

    /// This document and those around it, innermost first.
    pub fn lineage(self: &Rc<Self>) -> impl Iterator<Item = &Rc<Self>> {
        iter::successors(Some(self), |document| document.parent.as_ref())
    }
}

#[derive(Default)]
pub struct Documents {
    /// Counts changes, so that an answer that one overtook is not kept.
    changes: Cell<u64>,
    top: RefCell<Option<(Rc<Document>, Vec<FrameFacts>)>>,
    frames: RefCell<Option<Vec<Rc<Document>>>>,
    /// By frame id. Chrome's list leaves out `blob:` frames, and every frame of a page that came
    /// back from the back-forward cache.
    remembered: RefCell<HashMap<i32, FrameFacts>>,
    may_be_restored: Cell<bool>,
    /// By frame id, the last site shown there. A document of no origin may be that site's work.
    last_sites: RefCell<HashMap<i32, Place>>,
}

impl Documents {
    pub fn changes(&self) -> u64 {
        self.changes.get()
    }

    pub fn forget(&self) {
        self.changes.set(self.changes() + 1);
        self.top.take();
        self.frames.take();
    }

    pub fn on_committed(&self, frame: &FrameFacts) {
        self.forget();
        if frame.frame_id == 0 {
            let is_revisit = frame.transition_qualifiers.iter().any(|q| q == "forward_back");
            return self.may_be_restored.set(is_revisit);
        }
        let (mut frames, mut sites) = (self.remembered.borrow_mut(), self.last_sites.borrow_mut());
        if frames.len() > MAX_REMEMBERED_FRAMES {
            frames.clear();
            sites.clear();
        }
        frames.insert(frame.frame_id, frame.clone());
        if !Place::is_inherited(&frame.url) {
            sites.insert(frame.frame_id, Place::of(&frame.url));
        }
    }

    /// Frames that Chrome's list may have left out. Some of them are long gone.
    fn unlisted(&self, listed: &[FrameFacts]) -> Vec<FrameFacts> {
        let is_missing = |frame: &&FrameFacts| {
            (self.may_be_restored.get() || frame.url.starts_with("blob:"))
                && listed.iter().all(|known| known.frame_id != frame.frame_id)
        };
        self.remembered.borrow().values().filter(is_missing).cloned().collect()
    }
}

/// What a document said when asked for its origin.
enum Probe {
    Origin {
        document: String,
        place: Place,
    },
    /// No site made it, or extensions may not look.
    NoAccess,
    ErrorPage,
    Gone,
    NoAnswer,
}

fn origin_of(answer: &Injected) -> Place {
    Place::of(answer.result.as_ref().and_then(|origin| origin.as_str()).unwrap_or_default())
}

async fn probe(tab: TabId, document: Option<&str>) -> Probe {
    match waiting::within(PROBE_MS, chrome::inject(tab, document, "origin.js")).await {
        Some(Ok((answer,))) => {
            Probe::Origin { place: origin_of(&answer), document: answer.document_id }
        }
        Some(Err(error)) if error.says("showing error page") => Probe::ErrorPage,
        Some(Err(error)) if error.says("extension://") && !error.says(&chrome::own_url("")) => {
            Probe::Origin { document: String::new(), place: Place::Protected }
        }
        Some(Err(error)) if error.says("Cannot access contents of url") => Probe::NoAccess,
        Some(Err(error)) if error.says("No document") || error.says("No frame") => Probe::Gone,
        _ => Probe::NoAnswer,
    }
}

async fn describe_top(facts: &TabFacts, frame: Option<&FrameFacts>) -> Document {
    // A tab that is still to load shows its address, but holds a blank document.
    let shown = frame.map(|frame| &frame.url).filter(|url| !Place::is_inherited(url));
    let url = shown.unwrap_or(&facts.url).clone();
    let mut document = Document {
        id: frame.map(|frame| frame.document_id.clone()).unwrap_or_default(),
        parent: None,
        place: Place::of(&url),
        surface: if facts.frozen { Surface::Frozen } else { Surface::Page },
        url,
    };
    let is_inherited = Place::is_inherited(&document.url);
    if facts.discarded || facts.status == "unloaded" || (facts.frozen && is_inherited) {
        document.surface = Surface::Discarded;
        if is_inherited {
            document.place = Place::Unknown;
        }
    } else if !is_inherited && document.place.site().is_none() {
        document.surface = Surface::Closed;
    } else if is_inherited || frame.is_none_or(|frame| frame.error_occurred) {
        match probe(facts.id, None).await {
            Probe::Origin { document: id, place } => {
                document.id = id;
                if is_inherited || place != document.place {
                    document.place = place;
                }
            }
            Probe::NoAccess if is_inherited && !document.url.starts_with("blob:") => {
                document.place = Place::Hostless;
                let is_data = document.url.starts_with("data:");
                document.surface = if is_data { Surface::Closed } else { Surface::Blank };
            }
            Probe::ErrorPage => document.surface = Surface::Error,
            _ if is_inherited => document.place = Place::Unknown,
            _ => {}
        }
    }
    document
}

/// A tab's place, without waking it.
pub async fn place_of(facts: &TabFacts) -> Place {
    if !Place::is_inherited(&facts.url) {
        return Place::of(&facts.url);
    }
    match known(facts.id) {
        Some(tab) => tab.top().await.map_or(Place::Unknown, |top| top.place.clone()),
        None => Place::Unknown,
    }
}

impl Tab {
    async fn listing(&self) -> Outcome<(Rc<Document>, Vec<FrameFacts>)> {
        if let Some(cached) = self.documents.top.borrow().clone() {
            return Ok(cached);
        }
        let changes = self.documents.changes();
        let (facts, frames) = futures_util::join!(chrome::tab(self.id), chrome::frames(self.id));
        let mut frames = frames.ok().flatten().unwrap_or_default();
        frames.retain(|frame| frame.document_lifecycle == "active");
        let top = frames.extract_if(.., |frame| frame.frame_id == 0).next();
        let unlisted = self.documents.unlisted(&frames).into_iter().map(async |frame| {
            let is_gone = matches!(probe(self.id, Some(&frame.document_id)).await, Probe::Gone);
            (!is_gone).then_some(frame)
        });
        frames.extend(join_all(unlisted).await.into_iter().flatten());
        let top = Rc::new(describe_top(&facts?, top.as_ref()).await);
        if changes == self.documents.changes() && top.place != Place::Unknown {
            self.documents.top.replace(Some((top.clone(), frames.clone())));
        }
        Ok((top, frames))
    }

    pub async fn top(&self) -> Outcome<Rc<Document>> {
        let cached = self.documents.top.borrow().as_ref().map(|(top, _)| top.clone());
        match cached {
            Some(top) => Ok(top),
            None => Ok(self.listing().await?.0),
        }
    }

    /// Every document below the top one, parents first. One that was just removed may linger.
    pub async fn frames(&self) -> Outcome<Vec<Rc<Document>>> {
        if let Some(cached) = self.documents.frames.borrow().clone() {
            return Ok(cached);
        }
        let changes = self.documents.changes();
        let (top, mut unplaced) = self.listing().await?;
        let (mut frames, mut parents) = (Vec::new(), vec![top]);
        while !parents.is_empty() {
            let mut children = Vec::new();
            for parent in parents {
                let is_child =
                    |f: &mut FrameFacts| f.parent_document_id.as_ref() == Some(&parent.id);
                let facts: Vec<_> = unplaced.extract_if(.., is_child).collect();
                children.extend(facts.into_iter().map(|f| self.describe_frame(f, parent.clone())));
            }
            parents = join_all(children).await;
            frames.extend(parents.iter().cloned());
        }
        if changes == self.documents.changes() {
            self.documents.frames.replace(Some(frames.clone()));
        }
        Ok(frames)
    }

    /// The places of documents that even [`Tab::frames`] does not know of, by asking them all.
    pub async fn overlooked(&self) -> Outcome<Vec<Place>> {
        let (top, frames) = (self.top().await?, self.frames().await?);
        if top.surface != Surface::Page {
            return Ok(Vec::new());
        }
        let answers = chrome::inject_everywhere(self.id, "origin.js").await?;
        let is_known = |answer: &&Injected| {
            frames.iter().chain([&top]).any(|known| known.id == answer.document_id)
        };
        Ok(answers.iter().filter(|answer| !is_known(answer)).map(origin_of).collect())
    }

    async fn describe_frame(&self, facts: FrameFacts, parent: Rc<Document>) -> Rc<Document> {
        let place = if facts.url == "about:srcdoc" {
            parent.place.clone()
        } else if Place::is_inherited(&facts.url) {
            match probe(self.id, Some(&facts.document_id)).await {
                Probe::Origin { place: Place::Unknown, .. } => {
                    let last_sites = self.documents.last_sites.borrow();
                    last_sites.get(&facts.frame_id).unwrap_or(&parent.place).clone()
                }
                Probe::Origin { place, .. } => place,
                _ => Place::Unknown,
            }
        } else {
            Place::of(&facts.url)
        };
        let FrameFacts { document_id: id, url, .. } = facts;
        Rc::new(Document { id, parent: Some(parent), url, place, surface: Surface::Page })
    }
}
