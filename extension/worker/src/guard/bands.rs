//! Decides which policy judges whose requests.

use std::collections::{BTreeMap, BTreeSet};

use reins_shared::{
    TabId,
    policy::{Entry, Policy},
};

use super::rules::Audience;

#[derive(Clone, Debug, PartialEq)]
pub enum Judge {
    /// Lets everything through.
    Nobody,
    Policy(Policy),
    Protections(BTreeSet<u16>),
}

pub type Band = (Audience, Judge);

#[derive(Debug)]
pub struct Guarded {
    pub tab: TabId,
    pub policy: Policy,
    pub hosts: BTreeSet<String>,
}

/// The person's tabs, each with the host that it shows or is heading for.
pub type Persons = BTreeMap<TabId, Option<String>>;

pub fn top_level_domain(host: &str) -> &str {
    host.rsplit('.').next().unwrap_or(host)
}

fn is_within(host: &str, domain: &str) -> bool {
    host.strip_suffix(domain).is_some_and(|rest| rest.is_empty() || rest.ends_with('.'))
}

/// A policy that allows only what all of these do.
fn strictest<'a>(policies: impl IntoIterator<Item = &'a Policy>) -> Option<Policy> {
    let mut policies = policies.into_iter();
    let mut all = policies.next()?.clone();
    for policy in policies {
        all.grants.retain(|grant| policy.grants.contains(grant));
        for layer in &policy.layers {
            if !all.layers.iter().any(|known| known.scope == layer.scope) {
                all.layers.push(layer.clone());
            }
        }
    }
    Some(all)
}

fn group<T>(groups: &mut Vec<(Policy, Vec<T>)>, policy: Policy, member: T) {
    match groups.iter_mut().find(|(known, _)| known.judges_like(&policy)) {
        Some((_, members)) => members.push(member),
        None => groups.push((policy, vec![member])),
    }
}

/// No bands at all while nothing is restricted, so that page loads pay nothing.
pub fn arrange(guarded: &[Guarded], persons: &Persons) -> Vec<Band> {
    let Some(anyone) = strictest(guarded.iter().map(|tab| &tab.policy)) else { return Vec::new() };
    let restricts = anyone.restricts_sites();
    if !restricts && anyone.protected_ports.is_empty() {
        return Vec::new();
    }
    let mut bands =
        vec![(Audience::Protections, Judge::Protections(anyone.protected_ports.clone()))];
    let is_guarded = |id: &TabId| guarded.iter().any(|guarded| guarded.tab == *id);
    let exempt: Vec<_> = persons.keys().copied().filter(|id| !is_guarded(id)).collect();
    if !exempt.is_empty() {
        bands.push((Audience::PersonsTabs(exempt), Judge::Nobody));
    }
    if restricts {
        // Tabs under the strictest policy need no rules of their own.
        let mut looser = Vec::new();
        for tab in guarded.iter().filter(|tab| !tab.policy.judges_like(&anyone)) {
            group(&mut looser, tab.policy.clone(), tab.tab);
        }
        looser.iter_mut().for_each(|(_, tabs)| tabs.sort_unstable());
        bands.extend(
            looser.into_iter().map(|(policy, tabs)| (Audience::Tabs(tabs), Judge::Policy(policy))),
        );
        bands.extend(worker_bands(guarded, persons, &anyone));
        bands.push((Audience::Anyone, Judge::Policy(anyone)));
    }
    bands
}

/// A worker belongs to a site and not to a tab, so it is bound by every guarded tab on its site.
fn worker_bands(guarded: &[Guarded], persons: &Persons, anyone: &Policy) -> Vec<Band> {
    let hosts: BTreeSet<_> = guarded.iter().flat_map(|tab| &tab.hosts).collect();
    let mut groups = Vec::new();
    for host in &hosts {
        let shows = |tab: &&Guarded| tab.hosts.iter().any(|shown| is_within(host, shown));
        if let Some(policy) = strictest(guarded.iter().filter(shows).map(|tab| &tab.policy)) {
            group(&mut groups, policy, (*host).clone());
        }
    }
    let mut bands = Vec::new();
    for (policy, sites) in groups {
        let is_carved_out =
            |host: &&&String| !sites.contains(host) && sites.iter().any(|s| is_within(host, s));
        let except = hosts.iter().filter(is_carved_out).map(|host| (*host).clone()).collect();
        bands.push((Audience::GuardedWorkers { sites, except }, Judge::Policy(policy)));
    }

    let persons_hosts: BTreeSet<_> = persons.values().flatten().collect();
    let shared =
        persons_hosts.iter().filter(|host| hosts.iter().any(|shown| is_within(host, shown)));
    bands.extend(shared.map(|host| (Audience::OwnWorker((*host).clone()), Judge::Nobody)));

    // A restricted site's worker must be free before the person's first request reaches it.
    let entries = anyone.entries();
    let ruled = entries.iter().filter_map(|entry| match entry {
        Entry::Pattern(pattern) => Some(pattern.parts().0),
        _ => None,
    });
    let in_use = persons_hosts.iter().map(|host| host.as_str()).chain(ruled).chain(["com"]);
    let domains: BTreeSet<_> = in_use.map(top_level_domain).collect();
    bands.push((Audience::Workers(domains.into_iter().map(Into::into).collect()), Judge::Nobody));
    bands
}
