//! The engine against a naive model, and the socket against its one promise.
#![allow(clippy::unwrap_used, clippy::indexing_slicing, reason = "test helpers")]

use std::{cell::Cell, sync::Arc};

use proptest::{
    collection::vec,
    prelude::*,
    sample::{Index, select},
    test_runner::{Config, RngSeed},
};
use reins_shared::{
    command::Command,
    policy::{Layer, Pattern, Place, Scope, Source, Tier},
    popup::Edit,
    reply::Reply,
    state::{Answer, Asker, State, World},
    wire::Credentials,
};
use serde_json::{Value, json};

const HOSTS: &[&str] = &["com", "a.com", "x.a.com", "y.x.a.com", "xa.com", "b.org"];

fn sites() -> impl Iterator<Item = (String, u16)> {
    let hosts = HOSTS.iter().flat_map(|host| [host.to_string(), format!("z.{host}")]);
    hosts.flat_map(|host| [(host.clone(), 80), (host, 3000)])
}

fn place((host, port): &(String, u16)) -> Place {
    Place::of(&format!("http://{host}:{port}/"))
}

fn pattern() -> impl Strategy<Value = String> {
    let forms = select(vec![("", ""), ("*.", ""), ("", ":3000"), ("", ":80")]);
    (forms, select(HOSTS)).prop_map(|((before, after), host)| format!("{before}{host}{after}"))
}

fn tier() -> impl Strategy<Value = Tier> {
    select(vec![Tier::Deny, Tier::Read, Tier::Full])
}

/// A scope as JSON, which the model reads for itself.
fn scope() -> impl Strategy<Value = Value> {
    let list = |sizes| vec(prop_oneof![9 => pattern(), 1 => Just("*".into())], sizes);
    let allow = prop_oneof![Just(json!("*")), list(1..4).prop_map(|list| json!(list))];
    (allow, list(0..2), list(0..2), any::<bool>()).prop_map(|(allow, readonly, deny, scripts)| {
        json!({ "allow": allow, "readonly": readonly, "deny": deny, "scripts": scripts })
    })
}

fn parse_scope(scope: &Value) -> Arc<Scope> {
    serde_json::from_value(scope.clone()).unwrap()
}

/// How specifically a pattern matches a site, if it does.
fn specificity(pattern: &str, (host, port): &(String, u16)) -> Option<usize> {
    match pattern.strip_prefix("*.") {
        Some(apex) => (host == apex || host.ends_with(&format!(".{apex}"))).then_some(apex.len()),
        None if pattern == format!("{host}:{port}") => Some(1001),
        None if pattern == host => Some(1000),
        None => (pattern == "*").then_some(0),
    }
}

fn model(default: Tier, rules: &[(String, Tier)], scopes: &[Value], site: &(String, u16)) -> Tier {
    let matching =
        rules.iter().filter_map(|(pattern, tier)| Some((specificity(pattern, site)?, *tier)));
    let profile =
        matching.max_by_key(|(specificity, _)| *specificity).map_or(default, |(_, tier)| tier);
    let of_scope = |scope: &Value| {
        let has = |key: &str| match &scope[key] {
            Value::Array(list) => {
                list.iter().any(|p| specificity(p.as_str().unwrap(), site).is_some())
            }
            _ => true,
        };
        let lists = [("deny", Tier::Deny), ("readonly", Tier::Read), ("allow", Tier::Full)];
        lists.into_iter().find(|(key, _)| has(key)).map_or(Tier::Deny, |(_, tier)| tier)
    };
    scopes.iter().map(of_scope).fold(profile, Tier::min)
}

fn with_world<T>(run: impl FnOnce(&World) -> T) -> T {
    let count = Cell::new(0_u64);
    run(&World { now: 0, random: &|| format!("{:012x}{:020}", count.replace(count.get() + 1), 0) })
}

fn set_up(default: Tier, rules: &[(String, Tier)], world: &World) -> State {
    let mut state = State::default();
    state.edit(&Edit::SetDefault { tier: default }, world).unwrap();
    for (pattern, tier) in rules.iter().cloned() {
        state.edit(&Edit::SetRule { pattern, tier, replaces: None }, world).unwrap();
    }
    state
}

/// Any message that can change the state, in its wire form.
fn message() -> impl Strategy<Value = Value> {
    let name = || select(vec!["default", "one", "two"]);
    let file =
        (scope(), scope(), name(), any::<bool>()).prop_map(|(mut file, mut agent, name, admin)| {
            (agent["name"], agent["admin"]) = (json!(name), json!(admin));
            file["agents"] = json!([agent]);
            json!({ "apply": { "file": "", "dry_run": false, "content": file, "tokens": [] } })
        });
    let policy = prop_oneof![
        2 => vec(pattern(), 1..3).prop_map(|patterns| json!({ "deny": { "patterns": patterns } })),
        4 => vec(pattern(), 1..3).prop_map(|patterns| json!({ "readonly": { "patterns": patterns } })),
        1 => tier().prop_map(|tier| json!({ "default": { "tier": tier } })),
        1 => pattern().prop_map(|pattern| json!({ "allow": { "patterns": [pattern] } })),
        1 => file,
    ];
    let agent = prop_oneof![
        3 => (name(), any::<bool>(), any::<bool>())
            .prop_map(|(name, admin, scripts)| json!({ "add": { "name": name, "admin": admin, "scripts": scripts } })),
        1 => name().prop_map(|name| json!({ "remove": { "name": name } })),
    ];
    let session =
        select(vec![json!("new"), json!("new"), json!({ "narrow": {} }), json!({ "end": {} })]);
    prop_oneof![
        3 => policy.prop_map(|action| json!({ "policy": { "action": action } })),
        2 => agent.prop_map(|action| json!({ "agent": { "action": action } })),
        2 => session.prop_map(|action| json!({ "session": { "action": action } })),
    ]
}

/// A caller's tier on each site, then whether it may run scripts and whether it is an admin.
fn powers(state: &State, credentials: &Credentials) -> Vec<Tier> {
    let Ok(caller) = state.authenticate(credentials) else {
        return vec![Tier::Deny; sites().count() + 2];
    };
    let policy = state.policy(Some(&caller.asker), caller.all_layers(), 0);
    let others = [policy.require_scripts().is_ok(), caller.admin];
    let others = others.map(|has| if has { Tier::Full } else { Tier::Deny });
    sites().map(|site| policy.tier(&place(&site))).chain(others).collect()
}

fn is_within(inner: &[Tier], outer: &[Tier]) -> bool {
    inner.iter().zip(outer).all(|(inner, outer)| inner <= outer)
}

proptest! {
    #![proptest_config(Config { cases: 128, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn the_engine_agrees_with_a_naive_model(
        default in tier(), rules in vec((pattern(), tier()), 0..8), scopes in vec(scope(), 0..3),
    ) {
        let state = with_world(|world| set_up(default, &rules, world));
        let layers = scopes.iter().map(|scope| Layer { source: Source::Tab, scope: parse_scope(scope) });
        let policy = state.policy(None, layers, 0);
        for site in sites() {
            prop_assert_eq!(policy.tier(&place(&site)), model(default, &rules, &scopes, &site), "{:?}", site);
        }
    }

    #[test]
    fn spelling_changes_nothing(host in select(HOSTS), capitals in any::<bool>(), dots in 0..3_usize, space in "[ \t\r\n]{0,2}") {
        let spelled = if capitals { host.to_uppercase() } else { host.into() } + &".".repeat(dots);
        for typed in [format!("{space}{spelled}{space}"), format!("https://u@{spelled}/p?q{space}")] {
            prop_assert_eq!(typed.parse::<Pattern>().unwrap().to_string(), host);
        }
        prop_assert_eq!(Place::of(&format!("http://{spelled}/")), Place::of(&format!("http://{host}/")));
    }

    #[test]
    fn a_stored_pattern_reads_back_as_itself(typed in "(\\*\\.|https?://|\\[)?[a-cA0-9ü.:%\\]/@*-]{1,9}") {
        if let Ok(pattern) = typed.parse::<Pattern>() {
            prop_assert_eq!(pattern.as_str().parse::<Pattern>(), Ok(pattern));
        }
    }

    #[test]
    fn no_messages_raise_anyone_or_outgrow_their_sender(
        default in tier(), rules in vec((pattern(), tier()), 0..6), granted in vec((pattern(), tier()), 0..3),
        steps in vec((any::<Index>(), vec(scope(), 0..2), message()), 1..14),
    ) {
        with_world(|world| {
            let mut state = set_up(default, &rules, world);
            for (pattern, tier) in &granted {
                let asker = Asker { agent: 0, session: None };
                let id = state.live.requests.raise(&asker, (pattern.parse().unwrap(), *tier), "", None, 0).unwrap();
                state.edit(&Edit::Answer { id, answer: Answer::FifteenMinutes }, world).unwrap();
            }
            let mut callers = vec![Credentials::default()];
            for (sender, scopes, message) in &steps {
                let scopes = scopes.iter().map(|scope| (String::new(), parse_scope(scope))).collect();
                let sender = Credentials { scopes, ..sender.get(&callers).clone() };
                let command: Command = serde_json::from_value(message.clone()).unwrap();
                let mut next = state.clone();
                let obeyed = next.authenticate(&sender).and_then(|caller| next.obey(&caller, &command, world));
                let Ok(reply) = obeyed else { continue };
                next.tidy(0);
                for caller in &callers {
                    assert!(is_within(&powers(&next, caller), &powers(&state, caller)), "{message} raised {caller:?}");
                }

                let holding = |token| Credentials { token, ..Credentials::default() };
                let (made, admin_token) = match reply {
                    Reply::NewSession(new) => {
                        (vec![Credentials { session: Some(new.session), ..holding(sender.token.clone()) }], None)
                    }
                    Reply::NewAgent(new) => (vec![holding(new.token)], new.admin_token),
                    Reply::Applied(new) => (new.agents.into_iter().map(|a| holding(a.token)).collect(), new.admin_token),
                    _ => (Vec::new(), None),
                };
                for new in &made {
                    assert!(is_within(&powers(&next, new), &powers(&state, &sender)), "{message} outgrew its sender");
                }
                callers.extend(made.into_iter().chain(admin_token.map(|token| holding(Some(token)))));
                state = next;
            }
        });
    }

    #[test]
    fn exceptions_cannot_be_planted_before_the_person_tightens(planted in vec(pattern(), 1..5), wildcard in select(HOSTS)) {
        with_world(|world| {
            let mut state = State::default();
            let caller = state.authenticate(&Credentials::default()).unwrap();
            let plant = json!({ "policy": { "action": { "readonly": { "patterns": planted } } } });
            state.obey(&caller, &serde_json::from_value(plant).unwrap(), world).unwrap();
            let pattern = format!("*.{wildcard}");
            let by_rule = Edit::SetRule { pattern: pattern.clone(), tier: Tier::Deny, replaces: None };
            for (edit, covering) in [(by_rule, pattern.as_str()), (Edit::SetDefault { tier: Tier::Deny }, "*")] {
                state.edit(&edit, world).unwrap();
                for site in sites().filter(|site| specificity(covering, site).is_some()) {
                    assert_eq!(state.policy(None, [], 0).tier(&place(&site)), Tier::Deny, "{site:?}");
                }
            }
        });
    }
}
