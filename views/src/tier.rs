//! Showing and choosing a tier.

use reins_shared::policy::Tier;
use sycamore::{
    prelude::*,
    web::{events, tags::*},
};

use crate::text;

pub const TIERS: [Tier; 3] = [Tier::Deny, Tier::Read, Tier::Full];

pub fn name(tier: Tier) -> &'static str {
    match tier {
        Tier::Deny => "Deny",
        Tier::Read => "Read",
        Tier::Full => "Full",
    }
}

/// What agents may do at a tier.
pub fn meaning(tier: Tier) -> &'static str {
    match tier {
        Tier::Deny => "Agents see nothing",
        Tier::Read => "Agents can only read",
        Tier::Full => "Agents can read and act",
    }
}

pub fn badge(tier: ReadSignal<Tier>) -> View {
    let label = text(tier, |tier| name(*tier).into());
    span().class("badge").attr("data-tier", move || tier.get().to_string()).children(label).into()
}

/// Radio buttons that show `applied` and nothing else: a click only asks for a tier.
pub fn picker(
    group: &'static str,
    applied: ReadSignal<Option<Tier>>,
    is_offered: impl Fn(Tier) -> bool + Copy + 'static,
    ask: impl Fn(Tier) + Copy + 'static,
) -> View {
    let clicks = create_signal(());
    let radio = |tier: Tier| {
        let is_applied = move || {
            clicks.track();
            applied.get() == Some(tier)
        };
        let radio = input()
            .r#type("radio")
            .name(group)
            .prop("checked", is_applied)
            .disabled(move || !is_offered(tier))
            .on(events::click, move |_| {
                ask(tier);
                clicks.set(());
            });
        label().attr("data-tier", tier.to_string()).children((radio, name(tier))).into()
    };
    div()
        .class("picker")
        .attr("role", "radiogroup")
        .attr("aria-label", group)
        .children(Vec::<View>::from(TIERS.map(radio)))
        .into()
}
