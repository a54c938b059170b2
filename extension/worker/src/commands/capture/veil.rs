//! Makes denied frames draw nothing while a picture is taken.
//!
//! Painting over them is not enough: a script can move a frame for just the moment of the picture.

use futures_util::future::join_all;
use reins_shared::{failure::Outcome, policy::Tier};

use crate::{
    chrome,
    gate::{Fence, Permit},
    waiting,
};

/// As the user's style, this beats the page's own. It leaves the DOM, the layout and the focus.
const INVISIBLE: &str = ":root, :modal, :popover-open, :fullscreen, ::backdrop \
    { opacity: 0 !important; transition: none !important }";
/// A frame that is out of view draws no frames to wait for.
const PAINT_MS: u32 = 150;

/// Lifted when dropped.
pub struct Veil(Vec<Fence>);

impl Veil {
    pub async fn over_denied_frames(top: &Permit) -> Outcome<Self> {
        let veil =
            Self(top.frames_below(Tier::Read).await?.into_iter().map(|(fence, _)| fence).collect());
        let hiding = veil.0.iter().map(async |fence| {
            let (tab, document) = (fence.tab().id, fence.document().id.as_str());
            chrome::add_style(tab, document, INVISIBLE).await?;
            chrome::inject(tab, Some(document), "painted.js").await
        });
        waiting::within(PAINT_MS, join_all(hiding)).await;
        Ok(veil)
    }
}

impl Drop for Veil {
    fn drop(&mut self) {
        for fence in &self.0 {
            chrome::remove_style(fence.tab().id, &fence.document().id, INVISIBLE);
        }
    }
}
