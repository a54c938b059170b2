//! Intersects the layers.

use std::{collections::BTreeSet, sync::Arc};

use super::{
    Basis, Entry, Layer, Pattern, Place, Profile, Scope, Source, Tier, Verdict, verdict::Remedy,
};
use crate::failure::{Failure, Outcome};

/// Everything that bears on one caller or one tab. Cheap to build, and never changed once built.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Policy {
    pub profile: Arc<Profile>,
    /// Temporary grants. They lift the profile layer and no other.
    pub grants: Vec<(Pattern, Tier)>,
    pub layers: Vec<Layer>,
    /// Local ports on which a dashboard runs.
    pub protected_ports: BTreeSet<u16>,
}

impl Policy {
    /// Every layer's answer.
    pub fn explain(&self, place: &Place) -> Vec<Verdict> {
        let patterns = place.site().map(Pattern::matching).unwrap_or_default();
        let mut verdicts = Vec::with_capacity(self.layers.len() + 1);
        if self.protects(place) {
            verdicts.push(Verdict {
                tier: Tier::Deny,
                source: Source::Protected,
                basis: Basis::Fixed,
            });
        }
        verdicts.push(self.profile_verdict(&patterns));
        let matching = Scope::entries_matching(place, patterns);
        verdicts.extend(self.layers.iter().map(|layer| {
            let (tier, basis) = layer.scope.judge(&matching);
            Verdict { tier, source: layer.source.clone(), basis }
        }));
        verdicts
    }

    /// The answer that decides: the lowest.
    pub fn judge(&self, place: &Place) -> Verdict {
        // Among refusals of one kind, name the one that a grant would not lift.
        let strictness = |verdict: &Verdict| {
            let is_profile = verdict.source == Source::Profile;
            (verdict.tier, verdict.traffic(), is_profile != (verdict.tier == Tier::Full))
        };
        self.explain(place).into_iter().min_by_key(strictness).unwrap_or(Verdict {
            tier: Tier::Deny,
            source: Source::Protected,
            basis: Basis::Fixed,
        })
    }

    pub fn tier(&self, place: &Place) -> Tier {
        self.judge(place).tier
    }

    fn protects(&self, place: &Place) -> bool {
        match place {
            Place::Protected | Place::Unknown => true,
            Place::Site(site) => self.protected_ports.contains(&site.port) && site.may_be_local(),
            Place::Hostless => false,
        }
    }

    fn profile_verdict(&self, patterns: &[Pattern]) -> Verdict {
        let rule = self.profile.first_rule(patterns);
        let (mut tier, mut basis) = match rule {
            Some((pattern, tier)) => (tier, Basis::Named(Entry::Pattern(pattern.clone()))),
            None => (self.profile.default, Basis::Unlisted),
        };
        // A grant stands where a rule for its pattern would, but never over a denial by name.
        if !matches!(rule, Some((_, Tier::Deny))) {
            for (pattern, granted) in &self.grants {
                let outranks_rule = rule.is_none_or(|(ruled, _)| ruled.covers(pattern));
                if *granted > tier && patterns.contains(pattern) && outranks_rule {
                    (tier, basis) = (*granted, Basis::Granted(pattern.clone()));
                }
            }
        }
        Verdict { tier, source: Source::Profile, basis }
    }

    /// Every pattern and origin at which some layer's answer can change.
    pub fn entries(&self) -> BTreeSet<Entry> {
        let granted = self.grants.iter().map(|(pattern, _)| pattern);
        let patterns = self.profile.rules.keys().chain(granted).cloned().map(Entry::Pattern);
        patterns
            .chain(self.layers.iter().flat_map(|layer| layer.scope.entries().cloned()))
            .collect()
    }

    /// Whether the two are made of the same rules, whoever set them.
    pub fn judges_like(&self, other: &Self) -> bool {
        let has_all = |one: &Self, other: &Self| {
            one.layers.iter().all(|layer| other.layers.iter().any(|twin| twin.scope == layer.scope))
        };
        (&self.profile, &self.grants, &self.protected_ports)
            == (&other.profile, &other.grants, &other.protected_ports)
            && has_all(self, other)
            && has_all(other, self)
    }

    /// Whether any layer holds any site below `full`.
    pub fn restricts_sites(&self) -> bool {
        self.profile.default < Tier::Full
            || self.layers.iter().any(|layer| layer.scope.restricts_sites())
            || self.profile.rules.values().any(|rule| rule.tier < Tier::Full)
    }

    pub fn require_scripts(&self) -> Outcome<()> {
        let Some(Layer { source, .. }) = self.layers.iter().find(|l| !l.scope.scripts) else {
            return Ok(());
        };
        let mut refusal = Failure::blocked(format_args!(
            "scripts are turned off by {source} — {}",
            Remedy(source)
        ));
        refusal.detail.layer = Some(source.kind().into());
        Err(refusal)
    }
}
