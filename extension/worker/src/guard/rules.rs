//! Writes clauses as `declarativeNetRequest` rules.

use reins_shared::{TabId, policy::Traffic};
use serde::Serialize;

use super::table::Clause;

/// What Chrome calls the tab of a request that a service worker or a shared worker made.
const NO_TAB: TabId = -1;
const NAVIGATION: &[&str] = &["main_frame"];
/// A condition without resource types would skip navigations, so "all" has to be spelled out.
#[rustfmt::skip]
const EVERY_TYPE: &[&str] = &[
    "main_frame", "sub_frame", "stylesheet", "script", "image", "font", "object", "xmlhttprequest",
    "ping", "csp_report", "media", "websocket", "webtransport", "webbundle", "other",
];
const NEVER_PASSIVE: &[&str] = &["main_frame", "websocket", "webtransport"];

/// Whose requests a set of rules judges. Each kind outranks those before it.
#[derive(Clone, Debug, PartialEq)]
pub enum Audience {
    /// Whoever nothing below claims: a tab too new to be sorted, or a worker of no origin.
    Anyone,
    /// Workers of sites under these top-level domains, which is to say of any site in use.
    Workers(Vec<String>),
    /// Workers of sites that guarded tabs have shown.
    GuardedWorkers {
        sites: Vec<String>,
        except: Vec<String>,
    },
    Tabs(Vec<TabId>),
    /// Everyone again, for what no rule can open.
    Protections,
    /// A worker's requests to its own site, which the person has open.
    OwnWorker(String),
    PersonsTabs(Vec<TabId>),
}

impl Audience {
    fn base_priority(&self) -> u32 {
        100 * match self {
            Self::Anyone => 0,
            Self::Workers(_) => 1,
            Self::GuardedWorkers { .. } | Self::Tabs(_) => 2,
            Self::Protections => 3,
            Self::OwnWorker(_) | Self::PersonsTabs(_) => 4,
        }
    }

    fn condition(&self) -> Condition<'_> {
        let workers = |sites| Condition {
            tab_ids: &[NO_TAB],
            initiator_domains: sites,
            ..Condition::default()
        };
        match self {
            Self::Anyone | Self::Protections => Condition::default(),
            Self::Workers(sites) => workers(sites),
            Self::GuardedWorkers { sites, except } => {
                Condition { excluded_initiator_domains: except, ..workers(sites) }
            }
            Self::OwnWorker(site) => {
                let site = std::slice::from_ref(site);
                Condition { request_domains: site, ..workers(site) }
            }
            Self::Tabs(tabs) | Self::PersonsTabs(tabs) => {
                Condition { tab_ids: tabs, ..Condition::default() }
            }
        }
    }
}

#[derive(Clone, Debug, Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Condition<'a> {
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    pub tab_ids: &'a [TabId],
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    pub initiator_domains: &'a [String],
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    pub excluded_initiator_domains: &'a [String],
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    pub request_domains: &'a [String],
    #[serde(skip_serializing_if = "Option::is_none")]
    pub regex_filter: Option<&'a str>,
    pub is_url_filter_case_sensitive: bool,
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    pub resource_types: &'a [&'a str],
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    pub excluded_resource_types: &'a [&'a str],
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    pub request_methods: &'a [&'a str],
}

/// At one priority Chrome prefers them in this order.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(
    tag = "type",
    content = "redirect",
    rename_all = "camelCase",
    rename_all_fields = "camelCase"
)]
pub enum Action {
    Allow,
    Block,
    Redirect { regex_substitution: String },
}

#[derive(Clone, Debug, Serialize)]
pub struct Rule<'a> {
    pub id: u32,
    pub priority: u32,
    pub action: Action,
    pub condition: Condition<'a>,
}

/// The rules for some clauses, still without ids. Restricted navigations go to `held_url`, with
/// their own URL as its query.
pub fn write<'a>(clauses: &'a [Clause], audience: &'a Audience, held_url: &str) -> Vec<Rule<'a>> {
    let mut rules = Vec::new();
    for clause in clauses {
        let mut matching = audience.condition();
        matching.regex_filter = clause.regex.as_deref();
        // URLs are in canonical case already, and folding case makes a regex larger.
        matching.is_url_filter_case_sensitive = true;
        if !clause.domains.is_empty() {
            matching.request_domains = &clause.domains;
        }
        let priority = audience.base_priority() + clause.rank;
        let mut add = |action, condition| rules.push(Rule { id: 0, priority, action, condition });

        let everything = Condition { resource_types: EVERY_TYPE, ..matching.clone() };
        if clause.traffic == Traffic::Everything {
            add(Action::Allow, everything);
            continue;
        }
        if matching.tab_ids == [NO_TAB] {
            add(Action::Block, everything);
        } else {
            add(
                Action::Block,
                Condition { excluded_resource_types: NAVIGATION, ..matching.clone() },
            );
            let regex_filter = matching.regex_filter.or(Some("^http"));
            add(
                Action::Redirect { regex_substitution: format!(r"{held_url}?\0") },
                Condition { regex_filter, resource_types: NAVIGATION, ..matching.clone() },
            );
        }
        if clause.traffic == Traffic::Passive {
            let request_methods = &["get", "head"];
            add(
                Action::Allow,
                Condition { excluded_resource_types: NEVER_PASSIVE, request_methods, ..matching },
            );
        }
    }
    rules
}
