//! The worker's side of the popup, which is the only source of grants.

use std::cell::Cell;

use reins_shared::{
    audit::{Entry, PERSON},
    failure::Outcome,
    policy::{Pattern, Place, Source},
    popup::{Action, CurrentTab, Edit, FromPopup, GuardedTab, PORT_NAME, ToPopup, View},
};

use crate::{
    attention, audit,
    chrome::{self, Port, Sender, TabFacts},
    guard::{self, claims},
    link, overview, store, tabs, waiting,
};

/// Under a stream of commands the popup is redrawn no more often than this.
const REDRAW_MS: u32 = 100;

thread_local! {
    static OPEN: Cell<u32> = const { Cell::new(0) };
    static CHANGES: Cell<u64> = const { Cell::new(0) };
}

pub fn is_open() -> bool {
    OPEN.get() > 0
}

/// Notes that something on show may have changed.
pub fn refresh() {
    CHANGES.set(CHANGES.get() + 1);
    if is_open() {
        waiting::wake();
    }
}

/// The popup's page can also be loaded in a tab or a frame, where a debugger could click it.
async fn is_toolbar_popup(port: &Port) -> bool {
    let Ok(Sender { url, origin, tab: None, frame_id: None }) = port.sender() else { return false };
    url == Some(chrome::own_url("popup.html"))
        && origin.is_some_and(|origin| origin + "/" == chrome::own_url(""))
        && chrome::open_popups().await.is_ok_and(|popups| !popups.is_empty())
}

pub fn on_connect(port: Port) {
    if port.name() != PORT_NAME {
        return;
    }
    let mut inbox = port.inbox();
    waiting::spawn(async move {
        if !is_toolbar_popup(&port).await {
            return port.disconnect();
        }
        OPEN.set(OPEN.get() + 1);
        attention::seen();
        let listening = async {
            while let Ok(message) = inbox.next().await {
                let text = message.as_string().unwrap_or_default();
                let Ok(FromPopup { id, action }) = serde_json::from_str(&text) else { continue };
                // The popup may close before the action is done.
                let port = port.clone();
                waiting::spawn(async move {
                    let outcome = perform(action).await;
                    post(&port, &ToPopup::View(view().await));
                    post(&port, &ToPopup::Done { id, outcome });
                });
            }
        };
        waiting::unless(listening, keep_current(&port)).await;
        OPEN.set(OPEN.get() - 1);
    });
}

async fn keep_current(port: &Port) {
    loop {
        let shown = CHANGES.get();
        post(port, &ToPopup::View(view().await));
        waiting::sleep(REDRAW_MS).await;
        waiting::until(|| CHANGES.get() != shown).await;
    }
}

fn post(port: &Port, message: &ToPopup) {
    drop(port.post(&serde_json::to_string(message).unwrap_or_default()));
}

async fn perform(action: Action) -> Outcome<Option<String>> {
    let mut entry = describe(&action);
    let outcome = match &action {
        Action::Edit(edit) => store::commit(|state, world| state.edit(edit, world)).await,
        Action::Release { tab } => guard::release(*tab).await.map(|()| None),
        Action::HandOver { tab, agent } => guard::hand_over(*tab, agent).await.map(|()| None),
        Action::Repair => store::repair().await.map(|()| None),
    };
    if let (Action::Edit(Edit::SetRule { .. } | Edit::Answer { .. }), Ok(host)) =
        (&action, &outcome)
    {
        entry.host.clone_from(host);
    }
    audit::record(Entry { outcome: audit::outcome_of(&outcome), ..entry });
    outcome
}

fn describe(action: &Action) -> Entry {
    let (command, edit) = match action {
        Action::Edit(edit) => (edit.into(), Some(edit)),
        other => (<&str>::from(other), None),
    };
    let mut entry = audit::entry(PERSON, command);
    match action {
        Action::Release { tab } => entry.tab = Some(*tab),
        Action::HandOver { tab, agent } => {
            (entry.tab, entry.detail) = (Some(*tab), Some(agent.clone()))
        }
        _ => {}
    }
    match edit {
        Some(Edit::SetRule { tier, replaces, .. }) => {
            entry.tier = Some(*tier);
            entry.detail = replaces.as_ref().map(|old| format!("replaces {old}"));
        }
        Some(Edit::SetDefault { tier }) => entry.tier = Some(*tier),
        Some(Edit::RemoveRule { pattern }) => entry.host = Some(pattern.to_string()),
        Some(Edit::Answer { id, answer }) => {
            let state = store::state();
            entry.tier = state.live.requests.pending.iter().find(|r| r.id == *id).map(|r| r.tier);
            entry.detail = Some(format!("{answer:?}"));
        }
        Some(
            Edit::RemoveAgent { name } | Edit::IssueToken { name } | Edit::ClearLimits { name },
        ) => {
            entry.detail = Some(name.clone());
        }
        Some(Edit::EndSession { id }) => entry.session = Some(id.clone()),
        Some(Edit::SetPaused { paused: on } | Edit::SetTokenless { open: on }) => {
            entry.detail = Some(on.to_string());
        }
        _ => {}
    }
    entry
}

async fn view() -> Box<View> {
    let (all, active) = futures_util::join!(chrome::all_tabs(), chrome::active_tabs());
    let current = match active.unwrap_or_default().first() {
        Some(tab) => Some(current_tab(tab, &tabs::place_of(tab).await)),
        None => None,
    };
    let guarded = all.unwrap_or_default().into_iter().filter_map(|tab| {
        let claim = claims::get(tab.id)?;
        Some(GuardedTab {
            tab: tab.id,
            host: Place::of(&tab.url).host().map(Into::into),
            title: tab.title,
            owner: claim.owner.as_ref().map(|owner| owner.name.clone()),
            session: claim.session.clone(),
        })
    });
    Box::new(View {
        link: link::status(),
        overview: overview::overview(None),
        damage: store::damage(),
        managed_error: store::managed_error(),
        current,
        guarded: guarded.collect(),
        recent: audit::recent(),
    })
}

fn current_tab(tab: &TabFacts, place: &Place) -> CurrentTab {
    let policy = store::state().policy(None, [], chrome::now());
    let decided = policy.judge(place);
    let profile =
        policy.explain(place).into_iter().find(|verdict| verdict.source == Source::Profile);
    let profile = profile.unwrap_or_else(|| decided.clone());
    let limit = match &decided.source {
        Source::Protected => Some("This page is protected: no agent can use it.".into()),
        source if decided.tier < profile.tier => {
            Some(format!("This site is {} by {source}.", decided.tier.adjective()))
        }
        _ => None,
    };
    let pattern: Option<Pattern> = place.site().and_then(|site| policy.profile.pattern_for(site));
    CurrentTab { tab: tab.id, pattern, tier: profile.tier, rule: profile.rule(), limit }
}
