//! Every change that the person can make in the popup. Only these can raise a tier.

use std::sync::Arc;

use super::{Answer, Pause, State, World};
use crate::{
    failure::{Code, Outcome},
    policy::{Pattern, PatternError, Profile, Tier},
    popup::{Edit, RulesFile},
    text::one_line,
};

const MAX_NAME_CHARS: usize = 40;

fn parse(text: &str) -> Outcome<Pattern> {
    text.parse().map_err(|error: PatternError| Code::Usage.because(error.to_string()))
}

impl State {
    /// Returns what the person should be shown: a pattern's stored form, or a new token.
    /// On an error, discard the state: it may be half changed.
    pub fn edit(&mut self, edit: &Edit, world: &World) -> Outcome<Option<String>> {
        match edit {
            Edit::SetRule { pattern, tier, replaces } => {
                let pattern = parse(pattern)?;
                if let Some(old) = replaces.as_ref().filter(|old| **old != pattern) {
                    if self.store.profile.rules.contains_key(&pattern) {
                        return Err(Code::Conflict
                            .because(format!("{pattern} already has a rule — change that one")));
                    }
                    self.set_rule(old, None)?;
                }
                self.set_rule(&pattern, Some(*tier))?;
                return Ok(Some(pattern.to_string()));
            }
            Edit::RemoveRule { pattern } => self.set_rule(pattern, None)?,
            Edit::SetDefault { tier } => {
                if *tier < self.store.profile.default {
                    self.live.requests.revoke_above(*tier, None);
                }
                Arc::make_mut(&mut self.store.profile).set_default(*tier);
            }
            Edit::Import { text } => self.import(text)?,
            Edit::Answer { id, answer } => {
                let request = self.live.requests.answer(*id, *answer, world.now)?;
                if *answer == Answer::Always {
                    self.set_rule(&request.pattern, Some(request.tier))?;
                }
                return Ok(Some(request.pattern.to_string()));
            }
            Edit::EndGrant { id } => self.live.requests.grants.retain(|grant| grant.id != *id),
            Edit::RemoveFileLayer => self.store.file.clear(),
            Edit::RemoveAgent { name } => self.store.remove_agent(name)?,
            Edit::IssueToken { name } => {
                return Ok(Some(self.store.agent_named(name)?.issue_token(world)));
            }
            Edit::ClearLimits { name } => self.store.agent_named(name)?.layers.clear(),
            Edit::SetTokenless { open } => self.store.tokenless = *open,
            Edit::EndSession { id } => self.end_session(id),
            Edit::SetPaused { paused } => self.store.paused = paused.then_some(Pause::Popup),
            Edit::Rename { name } => {
                let name = name.trim();
                if name.chars().count() > MAX_NAME_CHARS || one_line(name) != name {
                    return Err(Code::Usage.because(format!(
                        "a name is one line of at most {MAX_NAME_CHARS} characters"
                    )));
                }
                self.store.name = (!name.is_empty()).then(|| name.to_owned());
            }
        }
        Ok(None)
    }

    fn set_rule(&mut self, pattern: &Pattern, tier: Option<Tier>) -> Outcome<()> {
        if let Some(tier) = tier {
            self.live.requests.revoke_above(tier, Some(pattern));
        }
        Arc::make_mut(&mut self.store.profile).set(pattern, tier)
    }

    fn import(&mut self, text: &str) -> Outcome<()> {
        let file: RulesFile = serde_json::from_str(text)
            .map_err(|error| Code::Usage.because(format!("that is not a rules file: {error}")))?;
        let mut profile = Profile { default: file.default, ..Profile::default() };
        for rule in &file.rules {
            let pattern = parse(&rule.pattern)?;
            if profile.rules.get(&pattern).is_some_and(|other| other.tier != rule.tier) {
                return Err(Code::Usage.because(format!("{pattern} has two tiers — keep one")));
            }
            profile.insert(pattern, rule.tier)?;
        }
        self.live.requests.grants.clear();
        self.store.profile = Arc::new(profile);
        Ok(())
    }
}
