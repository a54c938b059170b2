//! Requests that wait for the person, and the temporary grants that answer them.

use serde::{Deserialize, Serialize};

use super::AgentId;
use crate::{
    Millis,
    failure::{Code, Failure, Outcome},
    policy::{Pattern, Place, Policy, Profile, Source, Tier, Traffic, Verdict},
    text::{one_line, shortened},
};

const MINUTE: Millis = 60_000;
const REQUEST_LIFETIME: Millis = 10 * MINUTE;
const QUIET_AFTER_DENIAL: Millis = 10 * MINUTE;
const GRANT_LIFETIME: Millis = 15 * MINUTE;
const MAX_PENDING: usize = 50;
/// So that one noisy page cannot crowd out everyone else's requests.
const MAX_PENDING_EACH: usize = 20;
const MAX_QUIETED: usize = 500;
const MAX_REASON_CHARS: usize = 300;

/// An agent, in one session or in none. A temporary grant binds exactly this.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Asker {
    pub agent: AgentId,
    pub session: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Pending {
    pub id: u64,
    pub asker: Asker,
    pub pattern: Pattern,
    pub tier: Tier,
    pub command: String,
    pub reason: Option<String>,
    pub count: u32,
    pub expires: Millis,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Answer {
    Once,
    FifteenMinutes,
    Session,
    Always,
    Deny,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Expiry {
    /// With the one command that uses it, or at this time if none does.
    Once(Millis),
    At(Millis),
    Session,
}

impl Expiry {
    pub fn time(self) -> Option<Millis> {
        match self {
            Self::Once(time) | Self::At(time) => Some(time),
            Self::Session => None,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Grant {
    pub id: u64,
    pub asker: Asker,
    pub pattern: Pattern,
    pub tier: Tier,
    pub expiry: Expiry,
}

impl Grant {
    pub fn is_live(&self, now: Millis) -> bool {
        self.expiry.time().is_none_or(|time| now < time)
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Requests {
    pub pending: Vec<Pending>,
    pub grants: Vec<Grant>,
    /// Denied requests, each until it may be raised again.
    quieted: Vec<Pending>,
    last_id: u64,
}

impl Policy {
    /// Whether the profile alone refuses `need` here, and not by name: only then can a grant help.
    pub fn is_grantable(&self, place: &Place, need: Tier) -> bool {
        let mut refusals = self.explain(place).into_iter().filter(|verdict| verdict.tier < need);
        let is_liftable =
            |v: Verdict| v.source == Source::Profile && v.traffic() != Traffic::Nothing;
        refusals.next().is_some_and(is_liftable) && refusals.next().is_none()
    }
}

impl Requests {
    /// The grants that hold for every command of the asker.
    pub(super) fn granted(&self, asker: &Asker, now: Millis) -> Vec<(Pattern, Tier)> {
        self.grants
            .iter()
            .filter(|grant| grant.asker == *asker && grant.is_live(now))
            .filter(|grant| !matches!(grant.expiry, Expiry::Once(_)))
            .map(|grant| (grant.pattern.clone(), grant.tier))
            .collect()
    }

    /// Queues a request or merges it with its twin, and returns its id.
    pub fn raise(
        &mut self,
        asker: &Asker,
        (pattern, tier): (Pattern, Tier),
        command: &str,
        reason: Option<&str>,
        now: Millis,
    ) -> Outcome<u64> {
        let is_twin = |other: &Pending| other.pattern == pattern && other.tier == tier;
        // A new session is no way round a denial.
        let is_quieted = |other: &Pending| {
            is_twin(other) && other.asker.agent == asker.agent && now < other.expires
        };
        if self.quieted.iter().any(is_quieted) {
            return Err(Failure::blocked(format_args!(
                "the request for {pattern} was denied a moment ago — do not ask again"
            )));
        }
        let reason = reason.map(|text| one_line(&shortened(text, MAX_REASON_CHARS)).into_owned());
        let expires = now + REQUEST_LIFETIME;
        if let Some(twin) = self.pending.iter_mut().find(|p| is_twin(p) && p.asker == *asker) {
            twin.count = twin.count.saturating_add(1);
            twin.expires = expires;
            twin.reason = twin.reason.take().or(reason);
            return Ok(twin.id);
        }
        let own = self.pending.iter().filter(|other| other.asker.agent == asker.agent).count();
        if own >= MAX_PENDING_EACH || self.pending.len() >= MAX_PENDING {
            return Err(Failure::blocked(
                "too many requests are waiting — have some answered in the reins extension popup",
            ));
        }
        self.last_id += 1;
        let (id, asker, command) = (self.last_id, asker.clone(), command.to_owned());
        self.pending.push(Pending { id, asker, pattern, tier, command, reason, count: 1, expires });
        Ok(id)
    }

    /// Takes a request off the queue. Writing the rule for `Always` is the caller's part.
    pub(super) fn answer(&mut self, id: u64, answer: Answer, now: Millis) -> Outcome<Pending> {
        let request = self.pending.extract_if(.., |request| request.id == id).next();
        let request = request.filter(|request| now < request.expires).ok_or_else(|| {
            Code::NotFound.because("that request has expired or was already answered")
        })?;
        let expiry = match answer {
            Answer::Once => Expiry::Once(now + GRANT_LIFETIME),
            Answer::FifteenMinutes => Expiry::At(now + GRANT_LIFETIME),
            Answer::Session if request.asker.session.is_some() => Expiry::Session,
            Answer::Session => return Err(Code::Usage.because("that request has no session")),
            Answer::Always => return Ok(request),
            Answer::Deny => {
                self.quieted.drain(..self.quieted.len().saturating_sub(MAX_QUIETED));
                self.quieted.push(Pending { expires: now + QUIET_AFTER_DENIAL, ..request.clone() });
                return Ok(request);
            }
        };
        let Pending { asker, pattern, tier, .. } = request.clone();
        self.grants.push(Grant { id, asker, pattern, tier, expiry });
        Ok(request)
    }

    /// A tightening is newer than any grant, so it wins. `None` stands for the default.
    pub(super) fn revoke_above(&mut self, tier: Tier, pattern: Option<&Pattern>) {
        self.grants.retain(|grant| {
            grant.tier <= tier || pattern.is_some_and(|pattern| !pattern.overlaps(&grant.pattern))
        });
    }

    pub(super) fn tidy(&mut self, profile: &Profile, now: Millis, exists: impl Fn(&Asker) -> bool) {
        self.pending.retain(|request| {
            let is_settled = profile.tier_of(&request.pattern) >= request.tier
                || matches!(profile.rule_for(&request.pattern), Some((_, Tier::Deny)));
            now < request.expires && exists(&request.asker) && !is_settled
        });
        self.grants.retain(|grant| grant.is_live(now) && exists(&grant.asker));
        self.quieted.retain(|request| now < request.expires);
    }

    /// When the next request or grant runs out.
    pub fn next_expiry(&self) -> Option<Millis> {
        let grants = self.grants.iter().filter_map(|grant| grant.expiry.time());
        self.pending.iter().map(|request| request.expires).chain(grants).min()
    }
}
