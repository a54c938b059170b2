//! Live activity: its filters, and a list that renders only the rows in sight.

use reins_shared::{Millis, audit::Entry, dashboard::Pairing};
use reins_views::{
    activity::line,
    controls::{hint, panel, text_box},
    list::each,
    part, text, when,
};
use sycamore::{
    prelude::*,
    web::{bind, events, tags::*},
};
use wasm_bindgen::JsCast;
use web_sys::Element;

use crate::{
    log::{Filter, Log, Outcomes},
    server::Server,
};

/// The height of `.entry` in the style sheet.
const ROW_PX: usize = 26;
/// Rows rendered beyond each edge, so that a quick scroll shows no gap.
const SPARE_ROWS: usize = 12;
const MINUTE: Millis = 60_000;
const OUTCOMES: &[(&str, Outcomes)] =
    &[("Any result", Outcomes::Any), ("Refused", Outcomes::Refused), ("Failed", Outcomes::Failed)];
const AGES: &[(&str, Millis)] = &[
    ("Any time", Millis::MAX),
    ("Past 15 minutes", 15 * MINUTE),
    ("Past hour", 60 * MINUTE),
    ("Past day", 24 * 60 * MINUTE),
];

pub fn view(server: Server, pairing: &Pairing) -> View {
    let (controls, filter) = filters(server);
    create_effect(move || {
        let filter = filter.get_clone();
        untrack(|| server.log.update(|log| log.set_filter(filter)));
    });
    let log = *server.log;
    let tally = text(log, |log| match (log.matching_from(0), log.total()) {
        (shown, total) if shown == total => total.to_string(),
        (shown, total) => format!("{shown} of {total}"),
    });
    let titles = ["Time", "Agent", "Session", "Command", "Site", "Tier", "Detail", "Result"];
    let titles = titles.map(|title| span().children(title).into());
    let heading = div().class("entry titles").children(Vec::<View>::from(titles));
    let empty =
        when(move || log.with(|log| log.matching_from(0) == 0), || hint("Nothing to show."));
    let elsewhere = pairing.is_forwarded.then(|| {
        hint(
            "This is the audit log on this machine. A remote browser keeps its own on its machine.",
        )
    });
    let body = (elsewhere, controls, heading, empty, list(log, filter));
    let activity = panel("Activity", span().class("count").children(tally), body);
    activity.class("panel activity").into()
}

fn filters(server: Server) -> (View, ReadSignal<Filter>) {
    let [agent, session, command, site, browser] = [(); 5].map(|()| create_signal(String::new()));
    let field = |label: &'static str, value| {
        text_box(format!("Filter by {}", label.to_lowercase()), value).placeholder(label)
    };
    let (results, outcomes) = menu("Filter by result", OUTCOMES);
    let (times, age) = menu("Filter by time", AGES);
    let since = part(age, |age| (js_sys::Date::now() as Millis).saturating_sub(*age));
    let filter = create_selector(move || {
        let typed = |text: Signal<String>| text.with(|text| text.trim().to_lowercase());
        Filter {
            browser: browser.get_clone(),
            agent: typed(agent),
            session: typed(session),
            command: typed(command),
            site: typed(site),
            outcomes: outcomes.get(),
            since: since.get(),
        }
    });
    let controls = div().class("filters").children((
        field("Agent", agent),
        field("Session", session),
        field("Command", command),
        field("Site", site),
        results,
        times,
        profile_menu(server, browser),
    ));
    (controls.into(), filter)
}

fn menu<T: Copy + Default + PartialEq>(
    name: &'static str,
    choices: &'static [(&'static str, T)],
) -> (View, ReadSignal<T>) {
    let chosen = create_signal(choices.iter().take(1).map(|(label, _)| *label).collect::<String>());
    let options: Vec<View> = choices.iter().map(|it| option().children(it.0).into()).collect();
    let menu = select().attr("aria-label", name).children(options).bind(bind::value, chosen);
    let value = part(*chosen, |chosen| {
        choices.iter().find(|(label, _)| label == chosen).map(|it| it.1).unwrap_or_default()
    });
    (menu.into(), value)
}

fn profile_menu(server: Server, chosen: Signal<String>) -> View {
    let profiles: ReadSignal<Vec<(String, String)>> = part(*server.browsers, |browsers| {
        let identities = browsers.iter().flat_map(|it| &it.overview).map(|it| &it.identity);
        identities.map(|it| (it.browser_id.clone(), it.name.clone())).collect()
    });
    create_effect(on(profiles, move || {
        if !profiles.with(|all| all.iter().any(|(id, _)| *id == chosen.get_clone())) {
            chosen.take();
        }
    }));
    let options = each(
        profiles,
        |(id, _)| id.clone(),
        |profile| {
            let name = text(profile, |(_, name)| name.clone());
            option().value(profile.get_clone().0).children(name).into()
        },
    );
    select()
        .attr("aria-label", "Filter by profile")
        .bool_attr("hidden", move || profiles.with(Vec::len) < 2)
        .children((option().value("").children("Any profile"), options))
        .bind(bind::value, chosen)
        .into()
}

fn list(log: ReadSignal<Log>, filter: ReadSignal<Filter>) -> View {
    let (viewport, first) = (create_node_ref(), create_signal(0));
    let scroller = move || viewport.try_get().map(JsCast::unchecked_into::<Element>);
    let measure = move || {
        let scrolled = scroller().map_or(0, |scroller| scroller.scroll_top() as usize);
        first.set((scrolled / ROW_PX).saturating_sub(SPARE_ROWS));
    };
    // However the window is sized, the list is no taller than the screen.
    let screen = window().screen().and_then(|screen| screen.height()).unwrap_or_default();
    let rows: ReadSignal<Vec<(usize, Entry)>> = part(log, move |log| {
        let window = window().inner_height().ok().and_then(|height| height.as_f64());
        let height = (screen as usize).max(window.unwrap_or_default() as usize);
        log.window(first.get(), height / ROW_PX + 2 * SPARE_ROWS)
    });
    create_effect(on(filter, move || scroller().iter().for_each(|it| it.set_scroll_top(0))));

    // New entries arrive at the top. Someone who has scrolled down keeps their place.
    let mut seen = 0;
    create_effect(move || {
        let (added, end) = log.with(|log| (log.matching_from(seen), log.end()));
        seen = end;
        if let Some(scroller) = scroller().filter(|it| added > 0 && it.scroll_top() > 0) {
            on_mount(move || {
                scroller.set_scroll_top(scroller.scroll_top() + (added * ROW_PX) as i32);
                measure();
            });
        }
    });

    // The policy on content forbids style attributes, but not the `style` property.
    let height = move || format!("height: {}px", log.with(|log| log.matching_from(0)) * ROW_PX);
    let offset = move || format!("top: {}px", first.get() * ROW_PX);
    let lines = each(rows, |(number, _)| *number, |row| row.with(|(_, entry)| line(entry)).into());
    div()
        .class("viewport")
        .tabindex("0")
        .attr("role", "region")
        .attr("aria-label", "Activity, newest first")
        .r#ref(viewport)
        .on(events::scroll, move |_| measure())
        .children(div().prop("style", height).children(ul().prop("style", offset).children(lines)))
        .into()
}
