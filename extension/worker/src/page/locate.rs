//! Finds a target in a page and in the frames that may be read.

use futures_util::future::join_all;
use reins_shared::{
    command::{Locator as Target, Ref},
    failure::{Code, Outcome},
    text::excerpt,
};

use super::{
    frames, lines,
    protocol::{Find, Id, Locator},
    refs,
};
use crate::{gate::Permit, waiting};

/// A hung frame is searched no longer than this.
const FRAME_PATIENCE_MS: u32 = 1000;
const MAX_LISTED: usize = 10;

pub fn describe(target: &Target) -> String {
    match target {
        Target::Ref(name) => name.to_string(),
        Target::Selector(css) => format!("selector {}", excerpt(css)),
        Target::Role { role, name: None } => format!("role {}", excerpt(role)),
        Target::Role { role, name: Some(name) } => {
            format!("role {} named {}", excerpt(role), excerpt(name))
        }
        Target::Label(label) => format!("label {}", excerpt(label)),
    }
}

/// A target that any document can look for, or else the ref.
pub fn query(target: &Target) -> Result<Locator, Ref> {
    match target.clone() {
        Target::Ref(name) => Err(name),
        Target::Selector(css) => Ok(Locator::Selector(css)),
        Target::Role { role, name } => Ok(Locator::Role { role, name }),
        Target::Label(label) => Ok(Locator::Label(label)),
    }
}

pub async fn by_ref(top: &Permit, name: Ref) -> Outcome<(Permit, Id)> {
    let node = refs::resolve(name)?;
    if node.document == top.document().id {
        return Ok((top.clone(), node.id));
    }
    let frame = top.tab().frames().await?.into_iter().find(|frame| frame.id == node.document);
    Ok((top.aim_at(frame.ok_or_else(|| refs::stale(name))?)?, node.id))
}

/// The document to ask, and what to ask it for. A page without frames is left to search itself,
/// which saves a call.
pub async fn narrow_down(top: &Permit, target: &Target) -> Outcome<(Permit, Locator)> {
    match query(target) {
        Ok(query) if top.tab().frames().await?.is_empty() => Ok((top.clone(), query)),
        _ => one(top, target).await.map(|(permit, id)| (permit, Locator::Id(id))),
    }
}

/// The one element that a target names.
pub async fn one(top: &Permit, target: &Target) -> Outcome<(Permit, Id)> {
    let locator = &match query(target) {
        Ok(query) => query,
        Err(name) => return by_ref(top, name).await,
    };
    let documents = frames::readable(top).await?;
    let in_frames = documents.iter().skip(1).map(async |frame| {
        let found = waiting::within(FRAME_PATIENCE_MS, super::call(frame, &Find { locator })).await;
        Some((frame, found?.ok()?))
    });
    let find = Find { locator };
    let (in_top, in_frames) = futures_util::join!(super::call(top, &find), join_all(in_frames));
    let mut found: Vec<_> =
        [(top, in_top?)].into_iter().chain(in_frames.into_iter().flatten()).collect();
    if found.iter().any(|(_, matches)| matches.count > 0 && !matches.partial) {
        found.retain(|(_, matches)| !matches.partial);
    }

    let count: usize = found.iter().map(|(_, matches)| matches.count).sum();
    let mut candidates = found.iter().flat_map(|(permit, found)| {
        let lines = if count == 0 { &found.nearest } else { &found.matches };
        lines.iter().map(move |line| (*permit, line))
    });
    if count == 1
        && let Some((permit, line)) = candidates.next()
    {
        return Ok((top.aim_at(permit.document().clone())?, line.id));
    }
    let listed: Vec<_> =
        candidates.take(MAX_LISTED).map(|(permit, line)| lines::show(permit, line).text).collect();
    let target = describe(target);
    let failure = match (count, listed.len()) {
        (0, 0) => Code::NotFound
            .because(format!("nothing matches {target} — take a snapshot to see what is there")),
        (0, _) => Code::NotFound.because(format!("nothing matches {target} — the nearest are")),
        _ => Code::AmbiguousTarget
            .because(format!("{count} elements match {target} — choose one by its ref")),
    };
    Err(lines::listing(failure, listed))
}

/// The document and element that a reading command is confined to.
pub async fn scope(
    top: &Permit,
    target: &reins_shared::command::Target,
) -> Outcome<(Permit, Option<Id>)> {
    match target.locator()? {
        Some(target) => one(top, &target).await.map(|(permit, id)| (permit, Some(id))),
        None => Ok((top.clone(), None)),
    }
}
