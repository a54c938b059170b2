//! Matches a document's frame elements with the documents inside them.

use std::{collections::HashMap, rc::Rc};

use futures_util::future::join_all;
use reins_shared::{
    failure::{Code, Failure, Outcome},
    policy::Tier,
};

use super::protocol::{Frames, Id, Shield, Slot};
use crate::{gate::Permit, tabs::Document};

/// The document in each frame element. An element that cannot be matched for certain has none,
/// and is treated as denied.
pub struct Children {
    parent: Permit,
    documents: HashMap<Id, Rc<Document>>,
}

impl Children {
    pub async fn of(parent: &Permit) -> Outcome<Self> {
        let mut frames = parent.tab().frames().await?;
        frames.retain(|frame| frame.parent.as_ref().is_some_and(|p| p.id == parent.document().id));
        let fences: Vec<_> = frames.iter().map(|frame| parent.fence(frame.clone())).collect();
        // A frame has to be running the script before its parent can signal to it.
        let idle = Shield { raised: false, patience: 0 };
        let unprepared = fences.iter().filter(|fence| !super::is_connected(fence));
        join_all(unprepared.map(|fence| super::call_fenced(fence, &idle))).await;

        let elements = super::call(parent, &Frames {}).await?;
        let slots = join_all(fences.iter().map(|fence| super::call_fenced(fence, &Slot {}))).await;
        let only_holder = |(id, slot): (Id, String)| {
            let is_it = |(_, claimed): &(_, &Option<Option<String>>)| matches!(claimed, Some(Some(c)) if *c == slot);
            let mut holders = frames.iter().zip(&slots).filter(is_it);
            holders
                .next()
                .filter(|_| holders.next().is_none())
                .map(|(frame, _)| (id, frame.clone()))
        };
        Ok(Self {
            parent: parent.clone(),
            documents: elements.into_iter().filter_map(only_holder).collect(),
        })
    }

    pub fn document(&self, element: Id) -> Outcome<Rc<Document>> {
        self.documents.get(&element).cloned().ok_or_else(unreachable)
    }

    pub fn readable(&self, element: Id) -> Outcome<Permit> {
        self.parent.look_into(self.document(element)?, Tier::Read)
    }

    pub fn element_of(&self, child: &Document) -> Outcome<Id> {
        let found = self.documents.iter().find(|(_, document)| document.id == child.id);
        found.map(|(element, _)| *element).ok_or_else(unreachable)
    }
}

fn unreachable() -> Failure {
    Code::PageUnavailable.because(
        "that is in a frame that was blocked, failed to load or belongs to another extension — use \
         another element",
    )
}

/// What stands for a frame whose content is not shown.
pub fn placeholder(why: &Failure) -> String {
    match (why.code, &why.detail.host) {
        (Code::PolicyDenied, Some(host)) => format!("[frame blocked by policy: {host} is denied]"),
        (Code::PolicyDenied, None) => "[frame blocked by policy]".into(),
        _ => "[frame blocked or not loaded]".into(),
    }
}

/// The page, and every frame in it that may be read.
pub async fn readable(top: &Permit) -> Outcome<Vec<Permit>> {
    let frames = top.tab().frames().await?.into_iter();
    let frames = frames.filter_map(|frame| top.look_into(frame, Tier::Read).ok());
    Ok([top.clone()].into_iter().chain(frames).collect())
}

/// Each document around a frame with the element that leads down to it, innermost first.
pub async fn way_up(frame: &Permit) -> Outcome<Vec<(Permit, Id)>> {
    let mut way = Vec::new();
    for child in frame.document().lineage() {
        let Some(parent) = child.parent.clone() else { break };
        let parent = frame.look_into(parent, Tier::Read)?;
        let element = Children::of(&parent).await?.element_of(child)?;
        way.push((parent, element));
    }
    Ok(way)
}
