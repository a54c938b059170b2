//! The rules, run through a model of Chrome's matcher, must agree with the engine on every URL.

use std::{cmp::Reverse, collections::BTreeSet, sync::Arc};

use proptest::{
    collection::vec,
    prelude::*,
    sample::select,
    test_runner::{Config, RngSeed},
};
use regex::Regex;
use reins_shared::{
    TabId,
    policy::{Allow, Entry, Layer, Place, Policy, Profile, Scope, Source, Tier, Traffic},
};
use url::Url;

use super::{
    bands::{self, Guarded, Persons},
    install::clauses_of,
    rules::{self, Action, Rule},
};

const PERSONS_TAB: TabId = 100;
const NEW_TAB: TabId = 101;
const NAMES: &[&str] = &["com", "a.com", "x.a.com", "y.x.a.com", "xa.com", "b.org", "localhost"];
const ADDRESSES: &[&str] = &["10.0.0.1", "[::1]", "[::ffff:10.0.0.1]"];
const PORTS: &[&str] = &["", ":80", ":443", ":3000", ":30001"];

fn host() -> impl Strategy<Value = &'static str> {
    select([NAMES, ADDRESSES].concat())
}

fn pattern() -> impl Strategy<Value = String> {
    prop_oneof![
        (host(), select(PORTS)).prop_map(|(host, port)| format!("{host}{port}")),
        select(NAMES).prop_map(|name| format!("*.{name}")),
    ]
}

fn tier() -> impl Strategy<Value = Tier> {
    select(vec![Tier::Deny, Tier::Read, Tier::Full])
}

fn profile() -> impl Strategy<Value = Arc<Profile>> {
    (tier(), vec((pattern(), tier()), 0..6)).prop_map(|(default, rules)| {
        let mut profile = Profile { default, ..Profile::default() };
        for (pattern, tier) in rules {
            profile.insert(pattern.parse().unwrap(), tier).unwrap();
        }
        Arc::new(profile)
    })
}

fn layer() -> impl Strategy<Value = Layer> {
    let origin = (select(vec!["http", "https"]), host(), select(PORTS))
        .prop_map(|(scheme, host, port)| format!("{scheme}://{host}{port}"));
    let list = || vec(pattern().prop_map(|text| text.parse::<Entry>().unwrap()), 0..2);
    (vec(prop_oneof![pattern(), origin], 0..4), list(), list()).prop_map(
        |(allow, readonly, deny)| {
            let allow = Allow::of(allow.iter().map(|text| Entry::allowed(text).unwrap()).collect());
            let (readonly, deny) = (readonly.into_iter().collect(), deny.into_iter().collect());
            let scope = Scope { allow: allow.unwrap_or_default(), readonly, deny, scripts: true };
            Layer { source: Source::Tab, scope: Arc::new(scope) }
        },
    )
}

fn guarded_tabs() -> impl Strategy<Value = Vec<Guarded>> {
    let grants = vec((pattern().prop_map(|text| text.parse().unwrap()), tier()), 0..2);
    let tab = (vec(layer(), 0..3), grants, select(NAMES));
    (profile(), vec(tab, 1..4), any::<bool>()).prop_map(|(profile, tabs, has_dashboard)| {
        let protected_ports: BTreeSet<_> = has_dashboard.then_some(3000).into_iter().collect();
        let guarded = |(tab, (layers, grants, host)): (TabId, (_, _, &str))| {
            let (profile, protected_ports) = (profile.clone(), protected_ports.clone());
            let policy = Policy { profile, grants, layers, protected_ports };
            Guarded { tab, policy, hosts: [host.to_owned()].into() }
        };
        (0..).zip(tabs).map(guarded).collect()
    })
}

fn url() -> impl Strategy<Value = Url> {
    let name = (select(vec!["", "", "z."]), select(NAMES), select(vec!["", "."]))
        .prop_map(|(sub, name, dot)| format!("{sub}{name}{dot}"));
    let host = prop_oneof![3 => name, 1 => select(ADDRESSES).prop_map(String::from)];
    let user = select(vec!["", "", "a.com:3000@", "u@"]);
    let path = select(vec!["/", "/x:3000/", "/@a.com/", "/?http://a.com/"]);
    (select(vec!["http", "https"]), user, host, select(PORTS), path).prop_map(
        |(scheme, user, host, port, path)| {
            format!("{scheme}://{user}{host}{port}{path}").parse().unwrap()
        },
    )
}

struct Request<'a> {
    tab: TabId,
    initiator: Option<&'a str>,
    url: &'a Url,
    kind: &'a str,
    method: &'a str,
}

/// As Chrome's documentation describes `declarativeNetRequest`.
fn is_sent(rules: &[(Rule, Option<Regex>)], request: &Request) -> bool {
    let is_under = |host: Option<&str>, domains: &[String]| {
        let host = host.map(|host| host.strip_suffix('.').unwrap_or(host));
        host.is_some_and(|host| {
            domains.iter().any(|d| host == d || host.ends_with(&format!(".{d}")))
        })
    };
    let matching = rules.iter().filter(|(Rule { condition: c, .. }, regex)| {
        (c.tab_ids.is_empty() || c.tab_ids.contains(&request.tab))
            && (c.initiator_domains.is_empty() || is_under(request.initiator, c.initiator_domains))
            && !is_under(request.initiator, c.excluded_initiator_domains)
            && (c.request_domains.is_empty() || is_under(request.url.host_str(), c.request_domains))
            && (c.resource_types.is_empty() || c.resource_types.contains(&request.kind))
            && !c.excluded_resource_types.contains(&request.kind)
            && (c.request_methods.is_empty() || c.request_methods.contains(&request.method))
            && regex.as_ref().is_none_or(|regex| regex.is_match(request.url.as_str()))
    });
    let winner = matching.max_by_key(|(rule, _)| (rule.priority, Reverse(&rule.action)));
    winner.is_none_or(|(rule, _)| rule.action == Action::Allow)
}

fn with_rules(guarded: &[Guarded], check: impl FnOnce(Vec<Rule>)) {
    let bands = bands::arrange(guarded, &Persons::from([(PERSONS_TAB, Some("mail.net".into()))]));
    let clauses: Vec<_> = bands.iter().map(|(_, judge)| clauses_of(judge)).collect();
    let written =
        bands.iter().zip(&clauses).flat_map(|((to, _), clauses)| rules::write(clauses, to, "held"));
    check(written.collect());
}

fn assert_agreement(guarded: &[Guarded], rules: &[(Rule, Option<Regex>)], url: &Url) {
    let socket: Url = url.as_str().replacen("http", "ws", 1).parse().unwrap();
    for (url, kind, method, needs) in [
        (url, "main_frame", "get", Traffic::Everything),
        (url, "sub_frame", "get", Traffic::Passive),
        (url, "image", "head", Traffic::Passive),
        (url, "xmlhttprequest", "post", Traffic::Everything),
        (&socket, "websocket", "", Traffic::Everything),
    ] {
        let sent = |tab, initiator| is_sent(rules, &Request { tab, initiator, url, kind, method });
        let allows = |tab: &Guarded| tab.policy.judge(&Place::of(url.as_str())).traffic() >= needs;
        for tab in guarded {
            assert_eq!(sent(tab.tab, None), allows(tab), "{kind} {url} from tab {}", tab.tab);
            let site = tab.hosts.first().map(String::as_str);
            for (id, initiator) in [(NEW_TAB, None), (-1, site), (-1, None)] {
                assert!(
                    allows(tab) || !sent(id, initiator),
                    "{kind} {url} from {id} {initiator:?}"
                );
            }
        }
        assert!(sent(PERSONS_TAB, None), "{kind} {url} from the person's tab");
    }
}

proptest! {
    #![proptest_config(Config { cases: 150, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn the_rules_agree_with_the_engine(guarded in guarded_tabs(), urls in vec(url(), 40)) {
        with_rules(&guarded, |rules| {
            let compile = |rule: Rule| rule.condition.regex_filter.map(|text| Regex::new(text).unwrap());
            let rules: Vec<_> = rules.into_iter().map(|rule| (rule.clone(), compile(rule))).collect();
            urls.iter().for_each(|url| assert_agreement(&guarded, &rules, url));
        });
    }
}

#[test]
fn nothing_restricted_needs_no_rules() {
    let guarded = [Guarded { tab: 0, policy: Policy::default(), hosts: BTreeSet::new() }];
    with_rules(&guarded, |rules| assert!(rules.is_empty()));
}

#[test]
fn ten_thousand_patterns_fit_chromes_limits() {
    let mut profile = Profile { default: Tier::Read, ..Profile::default() };
    for n in 0..10_000_usize {
        let host = format!("{}site{n}.com", "sub.".repeat(n % 7));
        let pattern = match n % 10 {
            0..=2 => format!("*.{host}"),
            3 => format!("{host}:{}", [443, 3000, 8080][n % 3]),
            4 if n < 3000 => format!("localhost:{}", 1000 + n),
            _ => host,
        };
        profile.insert(pattern.parse().unwrap(), [Tier::Deny, Tier::Full][n / 10 % 2]).unwrap();
    }
    let policy = Policy { profile: Arc::new(profile), ..Policy::default() };
    with_rules(&[Guarded { tab: 0, policy, hosts: ["a.com".into()].into() }], |rules| {
        let regexes = rules.iter().filter(|rule| rule.condition.regex_filter.is_some()).count();
        assert!(rules.len() <= 5000 && regexes <= 1000, "{} rules, {regexes} regexes", rules.len());
    });
}
