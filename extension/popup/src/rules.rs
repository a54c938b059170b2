//! Changing, editing and removing rules.

use reins_shared::{
    policy::{Pattern, Tier},
    popup::Edit,
    reply::RuleInfo,
};
use reins_views::{
    controls::{action, host, local_form, row_action, text_box},
    part, rules,
    tier::{self, TIERS},
};
use sycamore::{
    prelude::*,
    web::{events, tags::*},
};
use wasm_bindgen::JsCast;
use web_sys::{HtmlElement, HtmlSelectElement, KeyboardEvent};

use crate::{State, transfer, worker::Worker};

pub fn saved(pattern: &str, tier: Tier) -> String {
    format!("Saved: {pattern} is {}.", tier.adjective())
}

pub fn list(worker: Worker, state: State) -> View {
    let all = part(state, |view| view.overview.rules.clone());
    let line = move |rule: ReadSignal<RuleInfo>| {
        let pattern = rule.with(|rule| rule.pattern.parse());
        let tier = part(rule, |rule| rule.tier);
        let controls = pattern
            .ok()
            .map(|pattern| Rule { worker, pattern: *create_signal(pattern), tier }.view());
        li().class("row rule").children(controls).into()
    };
    rules::list(all, line, transfer::view(worker, state))
}

pub fn layers(worker: Worker, state: State) -> View {
    rules::layers(part(state, |view| view.overview.layers.clone()), move || {
        row_action("Remove", "policy file", move || worker.edit(Edit::RemoveFileLayer)).into()
    })
}

#[derive(Clone, Copy)]
struct Rule {
    worker: Worker,
    pattern: ReadSignal<Pattern>,
    tier: ReadSignal<Tier>,
}

impl Rule {
    fn name(self) -> String {
        self.pattern.with(ToString::to_string)
    }

    fn view(self) -> View {
        let remove = row_action("Remove", &self.name(), move || {
            let pattern = self.pattern.get_clone();
            let said = format!("Removed the rule for {pattern}.");
            self.worker.edit_and_say(Edit::RemoveRule { pattern }, |_| said);
        });
        (self.editor(), self.tier_menu(), remove).into()
    }

    /// The pattern as a button, which turns into a text box. Enter saves and Escape cancels.
    fn editor(self) -> View {
        let (is_editing, typed) = (create_signal(false), create_signal(String::new()));
        let (opener, field) = (create_node_ref(), create_node_ref());
        let close = move || {
            is_editing.set(false);
            focus(opener);
        };
        let open = move || {
            typed.set(self.name());
            is_editing.set(true);
            focus(field);
        };
        let save = move || {
            let (tier, replaces) = (self.tier.get(), Some(self.pattern.get_clone()));
            let edit = Edit::SetRule { pattern: typed.get_clone(), tier, replaces };
            self.worker.edit_and_say(edit, move |stored| {
                // A rule with a new pattern is a new row, and this one is gone.
                if is_editing.is_alive() {
                    is_editing.set(false);
                }
                focus_rule(&stored);
                saved(&stored, tier)
            });
        };
        let cancel = move |event: KeyboardEvent| {
            if event.key() == "Escape" {
                // Otherwise Chrome closes the popup.
                event.prevent_default();
                self.worker.notices.clear();
                close();
            }
        };
        let opener = action(host(self.name()), open)
            .class("pattern grow")
            .id(opener_id(&self.name()))
            .title("Click to edit")
            .attr("aria-label", format!("Edit {}", self.name()))
            .bool_attr("hidden", is_editing)
            .r#ref(opener);
        let field = text_box(format!("New pattern for {}", self.name()), typed)
            .on(events::keydown, cancel)
            .r#ref(field);
        let form = local_form(save).class("grow").bool_attr("hidden", move || !is_editing.get());
        (opener, form.children(field)).into()
    }

    fn tier_menu(self) -> View {
        let changes = create_signal(());
        let applied = move || {
            changes.track();
            self.tier.get().to_string()
        };
        let change = move |event: web_sys::Event| {
            let menu = event.target().map(JsCast::unchecked_into::<HtmlSelectElement>);
            let chosen = menu.map(|menu| menu.value());
            if let Some(tier) = TIERS.into_iter().find(|tier| Some(tier.to_string()) == chosen) {
                self.worker.edit(Edit::SetRule { pattern: self.name(), tier, replaces: None });
            }
            changes.set(());
        };
        let options =
            TIERS.map(|it| option().value(it.to_string()).children(tier::name(it)).into());
        select()
            .attr("aria-label", format!("Tier of {}", self.name()))
            .attr("data-tier", applied)
            .children(Vec::<View>::from(options))
            .prop("value", applied)
            .on(events::change, change)
            .into()
    }
}

fn opener_id(pattern: &str) -> String {
    format!("rule-{pattern}")
}

fn focus_rule(pattern: &str) {
    if let Some(opener) = document().get_element_by_id(&opener_id(pattern)) {
        opener.unchecked_into::<HtmlElement>().focus().ok();
    }
}

fn focus(element: NodeRef) {
    element.get().unchecked_into::<HtmlElement>().focus().ok();
}
