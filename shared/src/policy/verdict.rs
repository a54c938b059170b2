//! The engine's answer, and how a refusal is worded.

use std::fmt;

use super::{Entry, Pattern, Place, Source, Tier};
use crate::failure::{Failure, Outcome};

/// What in a layer gave a tier.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Basis {
    Named(Entry),
    /// A temporary grant from the person.
    Granted(Pattern),
    /// The default tier, or absence from an `allow` list.
    Unlisted,
    /// No rule can change it.
    Fixed,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Verdict {
    pub tier: Tier,
    pub source: Source,
    pub basis: Basis,
}

/// What a guarded tab may send to a site.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Traffic {
    Nothing,
    /// Frames and subresources, by GET or HEAD.
    Passive,
    Everything,
}

impl Verdict {
    pub fn traffic(&self) -> Traffic {
        match (self.tier, &self.basis) {
            (Tier::Full, _) => Traffic::Everything,
            (Tier::Read, _) | (Tier::Deny, Basis::Unlisted) => Traffic::Passive,
            (Tier::Deny, _) => Traffic::Nothing,
        }
    }

    /// The deciding rule, as people read it.
    pub fn rule(&self) -> String {
        match (&self.basis, &self.source) {
            (Basis::Named(entry), _) => entry.to_string(),
            (Basis::Granted(pattern), _) => format!("temporary grant for {pattern}"),
            (Basis::Unlisted, Source::Profile) => "default".into(),
            (Basis::Unlisted, _) => "not in allow".into(),
            (Basis::Fixed, _) => "always".into(),
        }
    }

    pub fn require(&self, need: Tier, place: &Place) -> Outcome<()> {
        if self.tier >= need { Ok(()) } else { Err(self.refusal(need, place)) }
    }

    /// Names the host, its tier and the remedy, and nothing else of the page.
    pub fn refusal(&self, need: Tier, place: &Place) -> Failure {
        let subject = place.host().unwrap_or("this page");
        let tier = self.tier.adjective();
        let mut refusal = Failure::blocked(match &self.source {
            Source::Protected if *place == Place::Unknown => {
                "the site that this page belongs to cannot be learnt — use another tab".into()
            }
            Source::Protected => format!(
                "{subject} is protected — no rule opens extension pages, local files or the dashboard"
            ),
            Source::Profile => {
                format!("{subject} is {tier} — grant {need} access from the reins extension popup")
            }
            source => format!("{subject} is {tier} by {source} — {}", Remedy(source)),
        });
        refusal.detail.host = place.host().map(str::to_owned);
        refusal.detail.tier = Some(self.tier);
        refusal.detail.layer = Some(self.source.kind().into());
        refusal
    }
}

/// How a layer's limit is lifted.
pub(super) struct Remedy<'a>(pub &'a Source);

impl fmt::Display for Remedy<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self.0 {
            Source::Protected => "nothing lifts that",
            Source::Managed => "only the browser's administrator can change that",
            Source::Profile => "change that in the reins extension popup",
            Source::File => "remove the policy file in the reins extension popup",
            Source::Agent(_) => "ask an admin for an agent with a wider scope",
            Source::Session(_) => {
                "a session never widens, so ask whoever started it for a wider one"
            }
            Source::Tab => "open a new tab, or release this one in the reins extension popup",
            Source::Call(_) => "widen that scope; `reins config` shows it",
        })
    }
}
