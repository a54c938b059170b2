//! Checks the sites that a method's parameters name, and filters those that its result names.

use reins_shared::{
    command::Params,
    failure::{Failure, Outcome},
    policy::{Entry, Place, Policy, Site, Tier},
};
use serde_json::Value;

use crate::gate::Permit;

const URL_KEYS: &[&str] = &["url", "origin", "securityOrigin", "storageKey"];

pub fn require_named(permit: &Permit, method: &str, params: &Params) -> Outcome<()> {
    let text = |key: &str| params.get(key).and_then(Value::as_str);
    for url in URL_KEYS.iter().filter_map(|key| text(key)) {
        permit.call().require(Some(permit.tab().id), &Place::of(url), Tier::Full)?;
    }
    // A cookie goes to every port of its host, and may go to its subdomains.
    let from_url = text("url").filter(|_| method.contains("ookie")).map(Place::of);
    if let Some(domain) = text("domain").or(from_url.as_ref().and_then(Place::host))
        && !may_use_cookie(&permit.policy()?, domain)
    {
        return Err(Failure::blocked(format_args!(
            "cookies for {} reach a site without full access — grant it from the reins extension popup",
            reins_shared::text::excerpt(domain)
        )));
    }
    let cookies = params.get("cookies").and_then(Value::as_array).into_iter().flatten();
    cookies
        .filter_map(Value::as_object)
        .try_for_each(|cookie| require_named(permit, method, cookie))
}

/// Whether some site that gets the cookie is `full`, and none is held lower by name.
fn may_use_cookie(policy: &Policy, domain: &str) -> bool {
    let bare = domain.trim_start_matches('.');
    let Place::Site(own) = Place::of(&format!("https://{bare}/")) else { return false };
    let suffix = (bare != domain).then(|| format!(".{}", own.host));
    let gets_it = |site: &Site| {
        site.host == own.host || suffix.as_ref().is_some_and(|s| site.host.ends_with(s))
    };
    let ruled = policy.entries().into_iter().filter_map(|entry| match entry {
        Entry::Pattern(pattern) => Some(pattern.example()),
        Entry::Origin(site) => Some(site),
        Entry::Everything => None,
    });
    let receivers = ruled.filter(gets_it).chain([own.clone()]);
    let verdicts: Vec<_> = receivers.map(|site| policy.judge(&Place::Site(site))).collect();
    verdicts.iter().any(|verdict| verdict.tier == Tier::Full)
        && verdicts
            .iter()
            .all(|v| v.tier == Tier::Full || v.basis == reins_shared::policy::Basis::Unlisted)
}

pub fn filter_cookies(result: &mut Value, policy: &Policy) {
    let mut known = std::collections::HashMap::new();
    if let Some(cookies) = result.get_mut("cookies").and_then(Value::as_array_mut) {
        cookies.retain(|cookie| {
            let domain = cookie.get("domain").and_then(Value::as_str).unwrap_or_default();
            *known.entry(domain.to_owned()).or_insert_with(|| may_use_cookie(policy, domain))
        });
    }
}

/// Keeps a denied entry's id, so that positions still hold.
pub fn filter_history(result: &mut Value, policy: &Policy) {
    let entries = result.get_mut("entries").and_then(Value::as_array_mut).into_iter().flatten();
    for entry in entries.filter_map(Value::as_object_mut) {
        // A blank page's title may be any site's, and what was typed may have led elsewhere.
        let is_shown = |key| {
            let url = entry.get(key).and_then(Value::as_str).unwrap_or_default();
            policy.tier(&Place::of(url)) > Tier::Deny
                && !(Place::is_inherited(url) && policy.restricts_sites())
        };
        let hidden: &[&str] = match (is_shown("url"), is_shown("userTypedURL")) {
            (true, true) => &[],
            (true, false) => &["userTypedURL"],
            (false, _) => &["url", "userTypedURL", "title"],
        };
        entry.extend(hidden.iter().map(|key| (key.to_string(), "".into())));
    }
}
