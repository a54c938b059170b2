//! Requests that wait for the person, and the temporary grants that answered others.

use reins_shared::{
    policy::Tier,
    reply::{GrantInfo, RequestInfo},
    state::{Answer, Expiry},
};
use sycamore::{prelude::*, web::tags::*};

use crate::{
    arming::Arming,
    clock::time_left,
    controls::{count, hint, host, panel, row},
    list::{each, paged},
    part, text, tier, when, when_some,
};

/// The pending requests, each with a button for those of `answers` that apply to it.
pub fn pending(
    requests: ReadSignal<Vec<RequestInfo>>,
    answers: &'static [Answer],
    answer: impl Fn(u64, Answer) + Copy + 'static,
) -> View {
    let cards = each(
        requests,
        |request| request.id,
        move |request| {
            let arming = Arming::new();
            // Any change to the list may have moved this one.
            create_effect(on(requests, move || on_mount(move || arming.watch())));
            let (id, has_session) = request.with(|request| (request.id, request.session.is_some()));
            let offered =
                answers.iter().filter(|choice| has_session || **choice != Answer::Session);
            let buttons = offered.map(|&choice| {
                let (label, class) = wording(choice);
                arming.button(label, move || answer(id, choice)).class(class).into()
            });
            card(request, arming.row(buttons.collect()))
        },
    );
    ul().class("requests").children(cards).into()
}

fn wording(answer: Answer) -> (&'static str, &'static str) {
    match answer {
        Answer::Once => ("Allow once", "primary"),
        Answer::FifteenMinutes => ("Allow 15 minutes", ""),
        Answer::Session => ("Allow for session", ""),
        Answer::Always => ("Always allow", ""),
        Answer::Deny => ("Deny", "danger"),
    }
}

fn card(request: ReadSignal<RequestInfo>, buttons: View) -> View {
    let RequestInfo { agent, session, host: site, tier, command, .. } = request.get_clone();
    let wish = if tier == Tier::Full { " asks to read and act on" } else { " asks to read" };
    let asker = span().class("grow").children((strong().children(agent), wish));
    let context = text(request, move |request| {
        let session = session.iter().map(|id| format!(" · session {id}")).collect::<String>();
        let times = if request.count > 1 { format!(" ×{}", request.count) } else { String::new() };
        format!("{command}{times}{session}")
    });
    let expiry = text(request, |request| format!("expires in {}", time_left(request.expires)));
    let reason = when_some(part(request, |request| request.reason.clone()), |reason| {
        let words = blockquote().children(text(reason, String::clone));
        figure()
            .children((figcaption().children("The agent's own words, unverified"), words))
            .into()
    });
    let card =
        div().attr("role", "group").attr("aria-label", format!("Request for {site}")).children((
            div()
                .class("line")
                .children((asker, tier::badge(part(request, |request| request.tier)))),
            div().class("subject").children(host(site.clone())),
            warnings(&site),
            reason,
            div()
                .class("line hint context")
                .children((span().children(context), span().children(expiry))),
            buttons,
        ));
    li().class("request").children(card).into()
}

fn warnings(site: &str) -> Vec<View> {
    let is_international = site.split('.').any(|label| label.starts_with("xn--"));
    [
        (
            is_international,
            "This name has non-Latin or accented letters. It may imitate another site.",
        ),
        (site.starts_with("*."), "This covers every site whose name ends this way."),
    ]
    .into_iter()
    .filter(|(applies, _)| *applies)
    .map(|(_, warning)| p().class("warning").children(warning).into())
    .collect()
}

/// The temporary grants, if there are any.
pub fn grants(
    grants: ReadSignal<Vec<GrantInfo>>,
    controls: impl Fn(&GrantInfo) -> View + Copy + 'static,
) -> View {
    let line = move |grant: ReadSignal<GrantInfo>| {
        let badge = tier::badge(part(grant, |grant| grant.tier));
        let first = grant.get_clone();
        row(host(first.host.clone()), text(grant, terms), (badge, controls(&first)))
    };
    when(
        move || grants.with(|grants| !grants.is_empty()),
        move || {
            let list = paged(grants, |grant| grant.id, (), line);
            let body = (hint("Each is for one agent, and ends by itself."), list);
            panel("Temporary grants", count(grants), body).into()
        },
    )
}

fn terms(grant: &GrantInfo) -> String {
    let end = match grant.expiry {
        Expiry::Once(time) => format!("one command, {} left", time_left(time)),
        Expiry::At(time) => format!("{} left", time_left(time)),
        Expiry::Session => "until the session ends".into(),
    };
    let session = grant.session.iter().map(|id| format!(" in {id}")).collect::<String>();
    format!("{}{session} · {end}", grant.agent)
}
