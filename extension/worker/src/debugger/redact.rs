//! Takes secrets, and the paths of denied sites, out of what the logs show.

use reins_shared::{
    policy::{Place, Policy, Tier},
    reply::{Headers, NetworkEntry},
};

use super::Exchange;

const MASK: &str = "(masked)";
const SECRET_HEADER_WORDS: &[&str] =
    &["cookie", "authorization", "token", "secret", "api-key", "apikey"];
const SECRET_FIELD_WORDS: &[&str] =
    &["password", "passwd", "pwd", "cardnumber", "ccnumber", "cvc", "cvv"];

/// Cuts each URL of a denied site down to its host. Browsers quote URLs in their own messages.
pub fn text(text: &str, policy: &Policy) -> String {
    let ends_url = |c: char| c.is_whitespace() || "\"<>".contains(c);
    let mut redacted = String::with_capacity(text.len());
    for word in text.split_inclusive(ends_url) {
        let start =
            ["http://", "https://", "ws://", "wss://"].iter().filter_map(|s| word.find(s)).min();
        let (before, rest) = word.split_at(start.unwrap_or(word.len()));
        let (url, after) =
            rest.split_at(rest.trim_end_matches(|c| ends_url(c) || "'),:".contains(c)).len());
        let place = Place::of(url);
        let host = place.host().filter(|_| policy.tier(&place) == Tier::Deny);
        redacted.extend([before, host.unwrap_or(url), after]);
    }
    redacted
}

/// A form sent by GET puts its fields in the URL.
pub fn url(url: &str) -> String {
    let Some((path, query)) = url.split_once('?') else { return url.into() };
    let fields = query.split('&').map(|field| {
        let name = field.split_once('=').map_or("", |(name, _)| name);
        let plain = name.to_ascii_lowercase().replace(['-', '_'], "");
        let is_secret = SECRET_FIELD_WORDS.iter().any(|word| plain.contains(word));
        if is_secret { format!("{name}={MASK}") } else { field.to_owned() }
    });
    format!("{path}?{}", fields.collect::<Vec<_>>().join("&"))
}

fn headers(headers: &Headers, policy: &Policy) -> Headers {
    let redact = |(name, value): (&String, &String)| {
        let lower = name.to_ascii_lowercase();
        let is_secret = SECRET_HEADER_WORDS.iter().any(|word| lower.contains(word));
        (name.clone(), if is_secret { MASK.into() } else { url(&text(value, policy)) })
    };
    headers.iter().map(redact).collect()
}

/// A request as the caller may see it. Its path and headers have the tier of its own URL.
pub fn exchange(exchange: &Exchange, policy: &Policy) -> Option<NetworkEntry> {
    if !exchange.seen.is_readable(policy) {
        return None;
    }
    let mut entry = exchange.entry.clone();
    if policy.tier(&exchange.place) == Tier::Deny {
        entry.url = exchange.place.host()?.into();
        (entry.request_headers, entry.response_headers) = (None, None);
    }
    entry.url = url(&entry.url);
    for side in [&mut entry.request_headers, &mut entry.response_headers].into_iter().flatten() {
        *side = headers(side, policy);
    }
    Some(entry)
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use super::*;

    #[test]
    fn denied_urls_keep_only_their_host() {
        let mut policy = Policy::default();
        Arc::make_mut(&mut policy.profile).tighten(&"d.com".parse().unwrap(), Tier::Deny).unwrap();
        assert_eq!(
            text(
                "fetch at 'https://d.com/a?b' from https://a.com/x\n at f (wss://d.com:8/s.js:1:2)",
                &policy
            ),
            "fetch at 'd.com' from https://a.com/x\n at f (d.com)"
        );
    }

    #[test]
    fn secret_fields_are_masked() {
        assert_eq!(
            url("http://a/?user=x&New_Password=y"),
            "http://a/?user=x&New_Password=(masked)"
        );
    }
}
