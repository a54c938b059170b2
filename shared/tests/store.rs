//! The stored form of the policy must open whole in every later release.

use reins_shared::{
    policy::{Place, Tier},
    state::{State, Store},
    wire::Credentials,
};

const FORMAT_1: &str = include_str!("store-1.json");

#[test]
fn format_1_opens_whole() {
    let state = State { store: Store::open(FORMAT_1).unwrap(), ..State::default() };
    let stored: serde_json::Value = serde_json::from_str(FORMAT_1).unwrap();
    assert_eq!(serde_json::to_value(&state.store).unwrap(), stored);

    let token = Some("a token for the tests".into());
    let caller = state.authenticate(&Credentials { token, ..Credentials::default() }).unwrap();
    let policy = state.policy(None, caller.all_layers(), 0);
    let tiers = ["https://x.a.com", "http://x.a.com", "https://b.com", "https://bank.a.com"];
    assert_eq!(
        tiers.map(|url| policy.tier(&Place::of(url))),
        [Tier::Full, Tier::Deny, Tier::Read, Tier::Deny]
    );
}

#[test]
fn a_newer_or_damaged_store_is_not_guessed_at() {
    assert!(
        Store::open(&FORMAT_1.replace("\"version\": 1", "\"version\": 2"))
            .unwrap_err()
            .contains("format 2")
    );
    assert!(Store::open(&FORMAT_1.replace("\"read\"", "\"red\"")).is_err());
    assert!(Store::open("{}").is_err());
}
