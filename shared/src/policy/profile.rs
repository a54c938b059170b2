//! The profile layer: a default tier and the rules that override it.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::{Pattern, Reach, Site, Tier};
use crate::failure::{Failure, Outcome, within_limit};

const MAX_RULES: usize = 100_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Author {
    Person,
    Shell,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Rule {
    pub tier: Tier,
    pub by: Author,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Profile {
    pub default: Tier,
    pub rules: BTreeMap<Pattern, Rule>,
}

impl Default for Profile {
    fn default() -> Self {
        Self { default: Tier::Full, rules: BTreeMap::new() }
    }
}

impl Profile {
    /// The rule of the first pattern that has one.
    pub(super) fn first_rule(&self, patterns: &[Pattern]) -> Option<(&Pattern, Tier)> {
        let (pattern, rule) = patterns.iter().find_map(|p| self.rules.get_key_value(p))?;
        Some((pattern, rule.tier))
    }

    /// The pattern's own rule, or else the next less specific one.
    pub fn rule_for(&self, pattern: &Pattern) -> Option<(&Pattern, Tier)> {
        self.first_rule(&Pattern::matching(&pattern.example()))
    }

    pub fn tier_of(&self, pattern: &Pattern) -> Tier {
        self.rule_for(pattern).map_or(self.default, |(_, tier)| tier)
    }

    /// The pattern whose rule would decide a site, if a rule can be written for its host.
    pub fn pattern_for(&self, site: &Site) -> Option<Pattern> {
        let with_port = Pattern::port_of(site);
        if self.rules.contains_key(&with_port) {
            return Some(with_port);
        }
        site.host.parse().ok().filter(|pattern: &Pattern| pattern.parts().1 == Reach::Host)
    }

    /// Stores a rule from the shell, unless it would raise anything.
    pub fn tighten(&mut self, pattern: &Pattern, tier: Tier) -> Outcome<()> {
        refuse_raise(pattern.as_str(), self.tier_of(pattern), tier)?;
        let rule = self.rules.entry(pattern.clone()).or_insert(Rule { tier, by: Author::Shell });
        rule.tier = tier;
        within_limit(self.rules.len(), MAX_RULES, "rules")
    }

    pub fn tighten_default(&mut self, tier: Tier) -> Outcome<()> {
        refuse_raise("the default", self.default, tier)?;
        self.default = tier;
        Ok(())
    }

    /// The person's rule for a pattern, or with `None` the removal of its rule.
    pub fn set(&mut self, pattern: &Pattern, tier: Option<Tier>) -> Outcome<()> {
        let before = self.tier_of(pattern);
        match tier {
            Some(tier) => self.insert(pattern.clone(), tier)?,
            None => drop(self.rules.remove(pattern)),
        }
        let after = self.tier_of(pattern);
        if after < before || tier == Some(before) {
            self.lower_shell_rules(after, |beneath| pattern.covers(beneath));
        }
        Ok(())
    }

    /// The person's rule, leaving those beneath it alone.
    pub fn insert(&mut self, pattern: Pattern, tier: Tier) -> Outcome<()> {
        self.rules.insert(pattern, Rule { tier, by: Author::Person });
        within_limit(self.rules.len(), MAX_RULES, "rules")
    }

    /// The person's default.
    pub fn set_default(&mut self, tier: Tier) {
        if tier <= self.default {
            self.lower_shell_rules(tier, |_| true);
        }
        self.default = tier;
    }

    /// Without this an agent could plant exceptions before the person tightens.
    fn lower_shell_rules(&mut self, tier: Tier, is_beneath: impl Fn(&Pattern) -> bool) {
        for (pattern, rule) in &mut self.rules {
            if rule.by == Author::Shell && rule.tier > tier && is_beneath(pattern) {
                rule.tier = tier;
            }
        }
    }
}

fn refuse_raise(subject: &str, current: Tier, asked: Tier) -> Outcome<()> {
    if asked > current {
        return Err(Failure::blocked(format_args!(
            "{subject} is {}, and the shell can only tighten — grant {asked} access from the reins \
             extension popup",
            current.adjective()
        )));
    }
    Ok(())
}
