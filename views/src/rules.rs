//! The profile's rules, and the layers above them.

use reins_shared::{
    policy::{Layer, Source},
    reply::RuleInfo,
    text::shortened,
};
use sycamore::{prelude::*, web::tags::*};

use crate::{
    controls::{count, panel, row, text_box},
    list::paged,
    part, text, when,
};

const MAX_LIMITS_CHARS: usize = 160;

/// The rules, with a filter. `line` makes a rule's `li`.
pub fn list(
    rules: ReadSignal<Vec<RuleInfo>>,
    line: impl Fn(ReadSignal<RuleInfo>) -> View + 'static,
    footer: View,
) -> View {
    let filter = create_signal(String::new());
    let matching = part(rules, move |rules| {
        let wanted = filter.with(|filter| filter.trim().to_lowercase());
        rules.iter().filter(|rule| rule.pattern.contains(&wanted)).cloned().collect()
    });
    let has_none = part(rules, Vec::is_empty);
    let if_empty = text(has_none, |has_none| {
        if *has_none { "No rules. Every site has the default tier." } else { "No rule matches." }
            .into()
    });
    let search = text_box("Filter rules", filter)
        .r#type("search")
        .placeholder("Filter")
        .bool_attr("hidden", has_none);
    let rows = paged(matching, |rule| rule.pattern.clone(), if_empty, line);
    panel("Rules", (count(rules), search), (rows, footer)).into()
}

/// What some layers allow: a line for each that limits sites, and one about scripts.
pub(crate) fn limits(layers: ReadSignal<Vec<Layer>>) -> View {
    View::from_dynamic(move || {
        let layers = layers.get_clone();
        let scopes = || layers.iter().map(|layer| &layer.scope);
        let sites = scopes().filter(|scope| scope.restricts_sites()).map(|scope| scope.sites());
        let scripts = scopes().any(|scope| !scope.scripts).then(|| "scripts off".into());
        let none = layers.is_empty().then(|| "No limits of its own".into());
        sites.chain(scripts).chain(none).map(limit).collect::<Vec<_>>()
    })
}

/// A long one opens to show the rest.
fn limit(whole: String) -> View {
    let start = shortened(&whole, MAX_LIMITS_CHARS).into_owned();
    if start == whole {
        div().children(whole).into()
    } else {
        details().children((summary().children(start), whole)).into()
    }
}

/// The managed policy and the policy file, if there are any.
pub fn layers(
    layers: ReadSignal<Vec<Layer>>,
    file_controls: impl Fn() -> View + Copy + 'static,
) -> View {
    let line = move |source: Source, title: &'static str, controls: Box<dyn Fn() -> View>| {
        let own: ReadSignal<Vec<_>> = part(layers, move |layers| {
            layers.iter().filter(|layer| layer.source == source).cloned().collect()
        });
        when(move || own.with(|own| !own.is_empty()), move || row(title, limits(own), controls()))
    };
    when(
        move || layers.with(|layers| !layers.is_empty()),
        move || {
            let rows = ul().class("rows").children((
                line(Source::Managed, "Set by your administrator", Box::new(View::new)),
                line(Source::File, "Policy file", Box::new(file_controls)),
            ));
            panel("Limits above your rules", (), rows).into()
        },
    )
}
