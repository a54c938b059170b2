//! Proof that a command may touch one document.

use std::rc::Rc;

use reins_shared::{
    failure::{Code, Failure, Outcome},
    policy::{Policy, Tier},
};

use super::Call;
use crate::{
    store,
    tabs::{self, Document, Tab, choice},
};

/// Whatever uses a permit checks it again, so a tightening also stops a command under way.
#[derive(Clone)]
pub struct Permit {
    call: Rc<Call>,
    tab: Rc<Tab>,
    document: Rc<Document>,
    need: Tier,
}

/// A frame that a command may only locate, or shield from its own input.
#[derive(Clone)]
pub struct Fence {
    tab: Rc<Tab>,
    document: Rc<Document>,
}

impl Fence {
    pub fn tab(&self) -> &Rc<Tab> {
        &self.tab
    }

    pub fn document(&self) -> &Rc<Document> {
        &self.document
    }
}

impl Permit {
    pub(super) fn issue(
        call: &Rc<Call>,
        tab: &Rc<Tab>,
        document: Rc<Document>,
        need: Tier,
    ) -> Outcome<Self> {
        // Outermost first, so that a refusal never names what a refused page holds.
        let lineage: Vec<_> = document.lineage().collect();
        lineage.into_iter().rev().try_for_each(|d| call.require(Some(tab.id), &d.place, need))?;
        Ok(Self { call: call.clone(), tab: tab.clone(), document, need })
    }

    pub fn call(&self) -> &Rc<Call> {
        &self.call
    }

    pub fn tab(&self) -> &Rc<Tab> {
        &self.tab
    }

    pub fn document(&self) -> &Rc<Document> {
        &self.document
    }

    pub fn policy(&self) -> Outcome<Policy> {
        self.call.policy(Some(self.tab.id))
    }

    pub fn check(&self) -> Outcome<()> {
        self.check_for(self.need)
    }

    /// As [`Permit::check`], where content is about to be read.
    pub fn check_reading(&self) -> Outcome<()> {
        self.check_for(self.need.max(Tier::Read))
    }

    fn check_for(&self, need: Tier) -> Outcome<()> {
        if self.tab.closed.get() || !choice::is_visible(&*self.call.caller()?, self.tab.id) {
            return Err(tabs::gone(self.tab.id));
        }
        store::state().store.require_unpaused()?;
        judge(&self.policy()?, &self.document, need)
    }

    /// A permit for a document that the command aims at. A refusal leaves a request.
    pub fn aim_at(&self, document: Rc<Document>) -> Outcome<Self> {
        Self::issue(&self.call, &self.tab, document, self.need)
    }

    /// A permit for a document that the command merely comes across.
    pub fn look_into(&self, document: Rc<Document>, need: Tier) -> Outcome<Self> {
        let policy = self.policy()?;
        judge(&policy, &document, need)?;
        self.call.note_use(&policy, &document.place, need);
        Ok(Self { document, need, ..self.clone() })
    }

    pub fn fence(&self, document: Rc<Document>) -> Fence {
        Fence { tab: self.tab.clone(), document }
    }

    /// A permit to read whatever the tab shows now.
    pub async fn current_page(&self) -> Outcome<Self> {
        self.look_into(self.tab.top().await?, Tier::Read)
    }

    /// The tab's frames that are below `need`, each with its refusal.
    pub async fn frames_below(&self, need: Tier) -> Outcome<Vec<(Fence, Failure)>> {
        let frames = self.tab.frames().await?;
        let policy = self.policy()?;
        let refused =
            |frame| judge(&policy, &frame, need).err().map(|why| (self.fence(frame), why));
        Ok(frames.into_iter().filter_map(refused).collect())
    }

    /// Refuses if any frame is below `need`, going by the browser's present word.
    pub async fn require_every_frame(&self, need: Tier) -> Outcome<()> {
        self.confirm().await?;
        let mut refusal = self.frames_below(need).await?.into_iter().next().map(|(_, why)| why);
        let policy = self.policy()?;
        if refusal.is_none() && policy.restricts_sites() {
            let overlooked = self.tab.overlooked().await?;
            refusal =
                overlooked.iter().find_map(|place| policy.judge(place).require(need, place).err());
        }
        let Some(mut refusal) = refusal else { return Ok(()) };
        refusal.message.push_str(" (this page shows it in a frame)");
        Err(refusal)
    }

    /// Checks that a result addressed to the tab came from this document.
    pub async fn confirm(&self) -> Outcome<()> {
        self.tab.documents.forget();
        if self.current_page().await?.document.id != self.document.id {
            return Err(Self::page_changed());
        }
        self.check()
    }

    pub fn page_changed() -> Failure {
        Code::PageChanged.because("the page went away during the command — take a new snapshot")
    }
}

/// A frame's tier is never above that of a document around it.
fn judge(policy: &Policy, document: &Rc<Document>, need: Tier) -> Outcome<()> {
    let verdicts = document.lineage().map(|d| policy.judge(&d.place).require(need, &d.place));
    verdicts.filter(Result::is_err).last().unwrap_or(Ok(()))
}
