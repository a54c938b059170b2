//! Talks to the page script, and turns what it collects into replies.

mod channel;
pub mod frames;
pub mod lines;
pub mod locate;
pub mod markdown;
pub mod protocol;
pub mod refs;

use protocol::{Op, PageFailure};
use reins_shared::failure::{Code, Failure, Outcome};

use crate::{
    debugger,
    gate::{Fence, Permit},
    tabs::Surface,
};

/// Makes sure that the page script runs in the permit's document.
pub async fn connect(permit: &Permit) -> Outcome<()> {
    permit.check_reading()?;
    debugger::require_no_dialog(permit)?;
    match permit.document().surface {
        Surface::Page => {}
        Surface::Frozen => debugger::thaw(permit).await?,
        other => return Err(unavailable(other)),
    }
    debugger::unless_stuck(permit, channel::open(permit.tab(), permit.document())).await.map(drop)
}

/// Runs an operation in the permit's document, and in no other.
pub async fn call<O: Op>(permit: &Permit, op: &O) -> Outcome<O::Answer> {
    connect(permit).await?;
    let asking = channel::ask(permit.tab(), permit.document(), op);
    let answer = debugger::unless_stuck(permit, asking).await;
    permit.check_reading()?;
    answer?.map_err(|failure| explain(permit, failure))
}

/// The two things that may be asked of a frame that the command may not use.
pub trait Harmless: Op {}
impl Harmless for protocol::Slot {}
impl Harmless for protocol::Shield {}

pub async fn call_fenced<O: Harmless>(fence: &Fence, op: &O) -> Option<O::Answer> {
    /// A hung frame must not hold up the page around it.
    const PATIENCE_MS: u32 = 1000;
    let asking = channel::ask(fence.tab(), fence.document(), op);
    crate::waiting::within(PATIENCE_MS, asking).await?.ok()?.ok()
}

pub fn require_loaded(permit: &Permit) -> Outcome<()> {
    match permit.document().surface {
        Surface::Discarded => Err(unavailable(Surface::Discarded)),
        _ => Ok(()),
    }
}

fn unavailable(surface: Surface) -> Failure {
    Code::PageUnavailable.because(match surface {
        Surface::Blank => "this tab is blank — go somewhere with `reins nav URL`",
        Surface::Error => "this tab shows the browser's error page — try `reins nav reload`",
        Surface::Discarded => {
            "this tab has crashed or was unloaded — load it with `reins nav reload`"
        }
        _ => "the browser keeps extensions out of this page — use another tab",
    })
}

pub fn explain(permit: &Permit, failure: PageFailure) -> Failure {
    let elements = failure.lines.iter().map(|line| lines::show(permit, line).text).collect();
    lines::listing(failure.code.because(failure.message), elements)
}

fn is_connected(fence: &Fence) -> bool {
    channel::existing(fence.document()).is_some()
}
