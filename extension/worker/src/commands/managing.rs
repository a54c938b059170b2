//! Commands that change the state.

use std::{cell::RefCell, rc::Rc};

use reins_shared::{
    command::{AccessRequest, AgentCommand, Command, PolicyCommand},
    failure::{Code, Failure, Outcome},
    policy::{Place, Source, Tier, stack},
    reply::Reply,
    state::{Expiry, State},
};

use crate::{
    debugger,
    gate::Call,
    guard::{self, claims},
    link::{Connection, Ending},
    store,
    tabs::{self, choice},
    waiting,
};

/// A dashboard that lost its host has this long to ask for its protection again.
const RECONNECT_MS: u32 = 10_000;

/// How long an ended session's tabs have to close.
const CLOSING_MS: u32 = 10_000;

thread_local! {
    /// A port for each dashboard that is connected.
    static DASHBOARDS: RefCell<Vec<u16>> = RefCell::default();
}

pub async fn change(call: &Call) -> Outcome<Reply> {
    note_subject(call);
    let caller = call.caller()?;
    let sessions_before = store::state();
    let reply = store::change(|state, world| state.obey(&caller, call.command(), world))?;
    let settled = store::settle().await;
    // A listing changed nothing, and a token that is not shown now is lost.
    if !matches!(reply, Reply::Agents { .. } | Reply::Sessions { .. } | Reply::NewAgent(_))
        && !matches!(&reply, Reply::Applied(applied) if !applied.agents.is_empty())
    {
        settled?;
    }
    match &reply {
        Reply::NewSession(info) | Reply::Session(info) => call.note_detail(&info.session),
        Reply::Applied(applied) if applied.dry_run => call.note_detail("dry run"),
        Reply::Applied(applied) => call.note_detail(&applied.changes.join(". ")),
        _ => {}
    }
    let is_closing = |(_, claim): &(_, Rc<claims::Claim>)| {
        let is_open_in = |state: &State| state.session_by_id(claim.session.as_deref()).is_some();
        is_open_in(&sessions_before) && !is_open_in(&store::state())
    };
    if !waiting::soon(call.patience(CLOSING_MS), || !claims::all().iter().any(is_closing)).await {
        return Err(Code::NoEffect.because(
            "the session has ended, but a page keeps its tab open — the tab keeps its limits; close it with `reins close`",
        ));
    }
    Ok(reply)
}

/// Tells the audit log what a change is about.
fn note_subject(call: &Call) {
    let (patterns, tier) = match call.command() {
        Command::Policy { action: Some(PolicyCommand::Deny { patterns }) } => {
            (&patterns[..], Tier::Deny)
        }
        Command::Policy { action: Some(PolicyCommand::Readonly { patterns }) } => {
            (&patterns[..], Tier::Read)
        }
        Command::Policy { action: Some(PolicyCommand::Default { tier }) } => (&[][..], *tier),
        Command::Agent {
            action: AgentCommand::Add { name, .. } | AgentCommand::Remove { name },
        } => {
            return call.note_detail(name);
        }
        _ => return,
    };
    let names: Vec<_> = patterns.iter().map(|pattern| pattern.as_str()).collect();
    call.note_place(names.first().copied(), tier);
    if names.len() > 1 {
        call.note_detail(&format!("{} patterns: {}", names.len(), names.join(" ")));
    }
}

pub async fn narrow_tab(call: &Call) -> Outcome<Reply> {
    let caller = call.caller()?;
    if caller.call.is_empty() {
        return Err(
            Code::Usage.because("give the limits with --allow, --readonly, --deny or --no-scripts")
        );
    }
    let tab = choice::choose(&caller, &call.request).await?;
    call.note_tab(tab.id);
    let top = tab.top().await?;
    // The person's tab comes under guard only for a caller that could act on it anyway.
    if claims::get(tab.id).is_none() {
        let policy =
            store::state().policy(Some(&caller.asker), caller.layers.clone(), crate::chrome::now());
        policy.judge(&top.place).require(Tier::Full, &top.place)?;
    }
    let host = top.place.host().map(String::from);
    claims::edit(tab.id, |claim| {
        claim.hosts.extend(host);
        stack(&mut claim.layers, caller.call_as(&Source::Tab))
    })?;
    claims::saved().await?;
    guard::sync().await?;
    Ok(Reply::done(format!("narrowed tab {}", tab.id)))
}

pub async fn request(call: &Call, asked: &AccessRequest) -> Outcome<Reply> {
    let AccessRequest { site, tier, reason, wait } = asked;
    if *tier == Tier::Deny {
        return Err(Code::Usage.because("ask for --tier read or full; `reins policy deny` denies"));
    }
    let asker = call.caller()?.asker.clone();
    let place = Place::Site(site.example());
    call.note_place(Some(site.as_str()), *tier);
    let answer =
        |granted, id| Ok(Reply::Requested { granted, id, host: site.to_string(), tier: *tier });
    let policy_with_once = || {
        let (mut policy, state) = (call.policy(None)?, store::state());
        let grants = state.live.requests.grants.iter();
        let once =
            grants.filter(|grant| grant.asker == asker && matches!(grant.expiry, Expiry::Once(_)));
        policy.grants.extend(once.map(|grant| (grant.pattern.clone(), grant.tier)));
        Outcome::Ok(policy)
    };

    let policy = policy_with_once()?;
    if policy.tier(&place) >= *tier {
        return answer(true, None);
    }
    if !policy.is_grantable(&place, *tier) {
        let mut refusal = policy.judge(&place).refusal(*tier, &place);
        refusal.message.push_str(" (a request cannot lift this)");
        return Err(refusal);
    }
    let id = store::change(|state, world| {
        state.live.requests.raise(
            &asker,
            (site.clone(), *tier),
            "request",
            reason.as_deref(),
            world.now,
        )
    })?;
    if !wait {
        return answer(false, Some(id));
    }

    call.on_timeout(Failure::blocked(format_args!(
        "the request for {site} has no answer yet — it is still waiting in the reins extension popup"
    )));
    waiting::until(|| store::state().live.requests.pending.iter().all(|request| request.id != id))
        .await;
    if policy_with_once()?.tier(&place) >= *tier {
        return answer(true, Some(id));
    }
    Err(Failure::blocked(format_args!(
        "the request for {site} was denied or has expired — do not ask again"
    )))
}

pub async fn kill() -> Outcome<Reply> {
    let attached = tabs::all().iter().filter(|tab| tab.session.borrow().is_attached()).count();
    debugger::detach_all().await;
    Ok(Reply::done(format!("detached from {attached} tab(s) and restarted the host")))
}

pub async fn protect(connection: Rc<Connection>, port: u16) -> Outcome<Reply> {
    DASHBOARDS.with_borrow_mut(|ports| ports.push(port));
    let closed = connection.closed();
    waiting::spawn(async move {
        if closed.await == Some(Ending::HostGone) {
            waiting::sleep(RECONNECT_MS).await;
        }
        DASHBOARDS.with_borrow_mut(|ports| {
            ports.iter().position(|p| *p == port).map(|at| ports.remove(at))
        });
        unprotect_abandoned_ports();
    });
    store::commit(|state, _| state.protect(port)).await
}

fn unprotect_abandoned_ports() {
    drop(store::change(|state, _| {
        DASHBOARDS
            .with_borrow(|ports| state.live.protected_ports.retain(|port| ports.contains(port)));
        Ok(())
    }));
}

/// After a restart of the worker, drops the protection of dashboards that do not come back.
pub async fn await_dashboards() {
    if !store::state().live.protected_ports.is_empty() {
        waiting::sleep(RECONNECT_MS).await;
        unprotect_abandoned_ports();
    }
}
