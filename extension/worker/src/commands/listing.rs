//! Commands that show tabs and the policy, and change nothing.

use futures_util::future::join_all;
use reins_shared::{
    failure::{Code, Outcome},
    policy::{Destination, Place, Tier},
    reply::{Explained, PolicyInfo, Reply, TabInfo, TabTier},
};

use crate::{
    attention,
    chrome::TabFacts,
    gate::Call,
    guard::claims,
    overview, store,
    tabs::{self, choice},
    waiting,
};

/// The tabs that the caller may know of, each with its place and its tier.
async fn visible_tabs(call: &Call) -> Outcome<Vec<(TabFacts, Place, Tier)>> {
    let mut all = tabs::strip::all().await?;
    let caller = call.caller()?;
    all.retain(|tab| choice::is_visible(&caller, tab.id));
    let places = join_all(all.iter().map(tabs::place_of)).await;
    let judged = all.into_iter().zip(places).map(|(tab, place)| {
        let policy = call.policy(Some(tab.id))?;
        // A tab that is on its way somewhere may already be titled after it.
        let heading =
            tab.pending_url.as_deref().filter(|url| !Place::is_inherited(url)).map(Place::of);
        let is_heading_for_denied = heading.is_some_and(|place| policy.tier(&place) == Tier::Deny);
        let tier = if is_heading_for_denied { Tier::Deny } else { policy.tier(&place) };
        Ok((tab, place, tier))
    });
    judged.collect()
}

pub async fn tabs(call: &Call) -> Outcome<Reply> {
    let browser_id = store::browser_id();
    let tabs = visible_tabs(call).await?.into_iter().map(|(tab, _, tier)| {
        let blocked = tier == Tier::Deny;
        let url = if tab.url.is_empty() { tab.pending_url.unwrap_or_default() } else { tab.url };
        let (title, url) = if blocked { Default::default() } else { (tab.title, url) };
        TabInfo {
            browser_id: browser_id.clone(),
            tab_id: tab.id,
            title,
            url,
            active: tab.active,
            blocked,
            tier,
        }
    });
    Ok(Reply::Tabs { tabs: tabs.collect() })
}

async fn named_tab(call: &Call) -> Outcome<Option<reins_shared::TabId>> {
    match call.request.tab {
        Some(_) => Ok(Some(choice::choose(&*call.caller()?, &call.request).await?.id)),
        None => Ok(None),
    }
}

pub async fn policy(call: &Call) -> Outcome<Reply> {
    let named = named_tab(call).await?;
    let shown = visible_tabs(call)
        .await?
        .into_iter()
        .filter(|(tab, ..)| named.is_none_or(|id| id == tab.id));
    let tabs = shown.map(|(tab, place, tier)| TabTier {
        tab_id: tab.id,
        host: place.host().filter(|_| tier > Tier::Deny).map(Into::into),
        tier,
        guarded: claims::get(tab.id).is_some(),
    });
    let policy = call.policy(named)?;
    Ok(Reply::Policy(PolicyInfo {
        default: policy.profile.default,
        rules: policy.profile.rules.iter().map(Into::into).collect(),
        layers: policy.layers,
        tabs: tabs.collect(),
        paused: store::state().store.paused.is_some(),
    }))
}

pub async fn explain(call: &Call, url: &str) -> Outcome<Reply> {
    // What cannot be a destination may still be open in a tab.
    let place = match url.parse::<Destination>() {
        Ok(destination) => destination.place,
        Err(failure) if failure.code == Code::PolicyDenied => Place::of(url.trim()),
        Err(failure) => return Err(failure),
    };
    let policy = call.policy(named_tab(call).await?)?;
    let verdict = policy.judge(&place);
    call.note_place(place.host(), verdict.tier);
    Ok(Reply::Explained(Explained {
        host: place.host().map(Into::into),
        decided: (&verdict).into(),
        layers: policy.explain(&place).iter().map(Into::into).collect(),
    }))
}

pub fn requests(call: &Call) -> Outcome<Reply> {
    Ok(Reply::Requests { requests: overview::requests(&store::state(), Some(&*call.caller()?)) })
}

pub fn whoami(call: &Call) -> Outcome<Reply> {
    Ok(Reply::Whoami(overview::whoami(&*call.caller()?)))
}

pub async fn overview(call: &Call, after: Option<u64>, is_focused: bool) -> Outcome<Reply> {
    let _no_notifications = is_focused.then(attention::dashboard_has_focus);
    waiting::soon(call.patience(u32::MAX), || Some(store::revision()) != after).await;
    Ok(Reply::Overview(Box::new(overview::overview(Some(&*call.caller()?)))))
}
