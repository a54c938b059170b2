//! A profile's rules, which an admin can tighten.

use reins_shared::{dashboard::Order, policy::Tier, reply::RuleInfo};
use reins_views::{
    controls::{action, host, local_form, row, row_action, text_box},
    part, rules, tier, when,
};
use sycamore::{prelude::*, web::tags::*};

use crate::profile::Profile;

pub fn view(profile: Profile) -> View {
    let overview = profile.overview;
    let is_admin = part(overview, |it| it.identity.caller.as_ref().is_some_and(|me| me.admin));
    let line = move |rule: ReadSignal<RuleInfo>| {
        let tier = part(rule, |rule| rule.tier);
        let pattern = move || rule.with(|rule| rule.pattern.clone());
        let lower = move |to: Tier, label, order: fn(String) -> Order| {
            let button = move || {
                row_action(label, &pattern(), move || profile.order(order(pattern()))).into()
            };
            when(move || is_admin.get() && to < tier.get(), button)
        };
        let controls = (
            lower(Tier::Read, "Make read-only", |pattern| Order::Readonly { pattern }),
            lower(Tier::Deny, "Block", |pattern| Order::Deny { pattern }),
            tier::badge(tier),
        );
        row(host(pattern()), (), controls)
    };
    let form = when(move || is_admin.get(), move || tighten(profile));
    let footer = (default_tier(profile, is_admin), form).into();
    rules::list(part(overview, |it| it.rules.clone()), line, footer)
}

fn default_tier(profile: Profile, is_admin: ReadSignal<bool>) -> View {
    let applied = part(profile.overview, |overview| Some(overview.default));
    let picker = tier::picker(
        "Default tier",
        applied,
        move |tier| Some(tier) == applied.get() || (is_admin.get() && Some(tier) < applied.get()),
        move |tier| {
            if Some(tier) < applied.get() {
                profile.order(Order::LowerDefault { tier });
            }
        },
    );
    // A form of its own keeps these radios apart from another profile's.
    let label = span().class("grow").children("Sites without a rule");
    local_form(|| ()).class("line").children((label, picker)).into()
}

fn tighten(profile: Profile) -> View {
    let typed = create_signal(String::new());
    let readonly = move || profile.order(Order::Readonly { pattern: typed.get_clone() });
    let fields = (
        text_box("Site pattern", typed).class("grow").placeholder("example.com"),
        button().children("Make read-only"),
        action("Block", move || profile.order(Order::Deny { pattern: typed.get_clone() })),
    );
    local_form(readonly).class("line").children(fields).into()
}
