//! Site permissions: this site, the default, and a new rule.

use reins_shared::{
    policy::Tier,
    popup::{CurrentTab, Edit},
};
use reins_views::{
    controls::{hint, host, local_form, text_box},
    part, text, tier, when_some,
};
use sycamore::{prelude::*, web::tags::*};

use crate::{State, worker::Worker};

pub fn permissions(worker: Worker, state: State) -> View {
    let parts = (this_site(worker, state), default_tier(worker, state), new_rule(worker));
    section().class("panel permissions").children(parts).into()
}

fn setting(title: &'static str, about: impl Into<View>, picker: View) -> View {
    let words = div().class("grow").children((h2().children(title), about.into()));
    div().class("line").children((words, picker)).into()
}

fn this_site(worker: Worker, state: State) -> View {
    let current = part(state, |view| view.current.clone());
    let pattern = part(current, |current| current.as_ref()?.pattern.clone());
    let picker = tier::picker(
        "This site",
        part(current, |tab| tab.as_ref().filter(|tab| tab.pattern.is_some()).map(|tab| tab.tier)),
        move |_| pattern.with(Option::is_some),
        move |tier| {
            if let Some(pattern) = pattern.get_clone() {
                worker.edit(Edit::SetRule { pattern: pattern.to_string(), tier, replaces: None });
            }
        },
    );
    let name = host(text(pattern, |pattern| pattern.iter().map(ToString::to_string).collect()));
    let basis = hint(text(current, |current| match current {
        Some(CurrentTab { pattern: Some(_), tier, rule, .. }) => {
            let by = if rule == "default" { "" } else { "rule " };
            format!("{} · by {by}{rule}", tier::meaning(*tier))
        }
        _ => "This page belongs to no site.".into(),
    }));
    let limit = when_some(part(current, |current| current.as_ref()?.limit.clone()), |limit| {
        p().class("warning").children(text(limit, String::clone)).into()
    });
    let subject = div().class("subject").children(name);
    div().children((setting("This site", subject, picker), basis, limit)).into()
}

fn default_tier(worker: Worker, state: State) -> View {
    let applied = part(state, |view| Some(view.overview.default));
    let set = move |tier| worker.edit(Edit::SetDefault { tier });
    let picker = tier::picker("Default tier", applied, |_| true, set);
    setting("Default", hint("For sites without a rule"), picker)
}

fn new_rule(worker: Worker) -> View {
    let typed = create_signal(String::new());
    let chosen = create_signal(Tier::Read);
    let add = move || {
        let (pattern, tier) = (typed.get_clone(), chosen.get());
        let edit = Edit::SetRule { pattern: pattern.clone(), tier, replaces: None };
        worker.edit_and_say(edit, move |stored| {
            if typed.is_alive() && typed.get_clone() == pattern {
                typed.take();
            }
            crate::rules::saved(&stored, tier)
        });
    };
    let pattern =
        text_box("Site pattern", typed).placeholder("example.com, *.example.com or host:port");
    let shown = part(*chosen, |tier| Some(*tier));
    let picker = tier::picker("Tier for new rule", shown, |_| true, move |tier| chosen.set(tier));
    local_form(add)
        .class("new-rule")
        .children((pattern, picker, button().children("Add rule")))
        .into()
}
