//! A tab's navigation, and what has lately happened in it.

use std::collections::VecDeque;

use reins_shared::{TabId, failure::Failure, policy::Place};

use crate::{chrome::FrameFacts, debugger::Seen};

const MAX_HAPPENINGS: usize = 200;

#[derive(Clone, Debug)]
pub enum Happening {
    /// The page asked to leave. A navigation, a download or nothing may follow.
    Leaving,
    Started,
    Committed {
        is_blank: bool,
    },
    Failed {
        error: String,
    },
    FrameLoaded(Place),
    /// Loading ended, whatever came of it.
    Stopped,
    /// The page asked for a new window.
    Opening,
    Opened {
        tab: TabId,
        url: String,
    },
    Download {
        url: String,
    },
    Threw {
        seen: Seen,
        text: String,
    },
    /// The guard's refusal of a request, or of the tab's or a popup's navigation.
    Blocked {
        refusal: Failure,
        is_navigation: bool,
    },
}

/// A point in a tab's history of happenings.
#[derive(Clone, Copy, Debug, Default, PartialEq, PartialOrd)]
pub struct Mark(u64);

#[derive(Default)]
pub struct Progress {
    /// Where the navigation under way first headed.
    pub heading: Option<String>,
    /// Whether a page, or the debugger, has asked for a top-level document since then.
    pub has_initiator: bool,
    /// The top document has committed, but is not parsed yet.
    pub is_parsing: bool,
    /// Whether any top document has committed since we began to follow the tab.
    pub has_shown_a_page: bool,
    /// Of the last top-level response.
    pub status: Option<u16>,
    happenings: VecDeque<(Mark, Happening)>,
    last: Mark,
    last_forgotten_frame: Mark,
}

impl Progress {
    pub fn note(&mut self, happening: Happening) {
        if self.happenings.len() == MAX_HAPPENINGS {
            // A page that throws in a loop must not push a navigation out.
            let is_noise = |(_, old): &(Mark, Happening)| {
                matches!(
                    old,
                    Happening::Threw { .. }
                        | Happening::FrameLoaded(_)
                        | Happening::Blocked { is_navigation: false, .. }
                )
            };
            let dropped =
                self.happenings.remove(self.happenings.iter().position(is_noise).unwrap_or(0));
            if let Some((mark, Happening::FrameLoaded(_))) = dropped {
                self.last_forgotten_frame = mark;
            }
        }
        self.last.0 += 1;
        self.happenings.push_back((self.last, happening));
    }

    pub fn has_forgotten_since(&self, mark: Mark) -> bool {
        self.last_forgotten_frame > mark
    }

    pub fn mark(&self) -> Mark {
        self.last
    }

    pub fn since(&self, mark: Mark) -> impl DoubleEndedIterator<Item = &Happening> {
        let start = self.happenings.partition_point(|(at, _)| *at <= mark);
        self.happenings.range(start..).map(|(_, happening)| happening)
    }

    /// Follows a `webNavigation` event of the top frame.
    pub fn on_navigation(&mut self, event: &str, frame: &FrameFacts) {
        match event {
            "onBeforeNavigate" => {
                (self.heading, self.has_initiator) = (Some(frame.url.clone()), false);
                self.status = None;
                self.note(Happening::Started);
            }
            "onCommitted" => {
                self.heading = None;
                let is_blank = frame.url == "about:blank";
                self.is_parsing = !is_blank;
                self.has_shown_a_page |= !is_blank;
                self.note(Happening::Committed { is_blank });
            }
            "onErrorOccurred" => {
                let error = frame.error.clone().unwrap_or_default();
                // An abort may be that of an older navigation, which this one replaced.
                if error != "net::ERR_ABORTED" {
                    (self.heading, self.is_parsing) = (None, false);
                    self.note(Happening::Failed { error });
                }
            }
            _ => self.is_parsing = false,
        }
    }

    pub fn on_stopped(&mut self) {
        (self.heading, self.is_parsing) = (None, false);
        self.note(Happening::Stopped);
    }

    pub fn is_navigating(&self) -> bool {
        self.heading.is_some() || self.is_parsing
    }
}
