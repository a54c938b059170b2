//! Site patterns: `host`, `*.host` and `host:port`.

use std::{borrow::Borrow, fmt, iter, net::Ipv6Addr, str::FromStr};

use serde::{Deserialize, Serialize};
use url::Url;

use super::Site;
use crate::text::excerpt;

/// The guard pins an exact host by counting its labels, in a regex that Chrome caps in size.
const MAX_LABELS: usize = 12;
const MAX_HOST_BYTES: usize = 253;
const MAX_INPUT_BYTES: usize = 8192;

/// A pattern in its stored form.
#[derive(
    Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, schemars::JsonSchema,
)]
#[serde(try_from = "String")]
pub struct Pattern(String);

/// How much of its host a pattern takes in.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Reach {
    Subdomains,
    Host,
    Port(u16),
}

#[derive(Debug, PartialEq, thiserror::Error)]
pub enum PatternError {
    #[error("{0} is not a site pattern — use host, *.host or host:port, or paste an http(s) URL")]
    Malformed(String),
    #[error("{0} is too long — a host has at most {MAX_LABELS} labels and {MAX_HOST_BYTES} bytes")]
    TooLong(String),
    #[error("{0} cannot be an exact origin — drop the scheme or the wildcard")]
    WildcardOrigin(String),
}

impl Pattern {
    pub fn host_of(site: &Site) -> Self {
        Self(site.host.clone())
    }

    pub fn port_of(site: &Site) -> Self {
        Self(format!("{}:{}", site.host, site.port))
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }

    pub fn parts(&self) -> (&str, Reach) {
        if let Some(host) = self.0.strip_prefix("*.") {
            return (host, Reach::Subdomains);
        }
        self.0
            .rsplit_once(':')
            .and_then(|(host, port)| Some((host, Reach::Port(port.parse().ok()?))))
            .unwrap_or((&self.0, Reach::Host))
    }

    /// A site that this pattern matches and no more specific pattern can.
    pub fn example(&self) -> Site {
        let (host, port) = match self.parts() {
            (_, Reach::Subdomains) => (self.as_str(), 0),
            (host, Reach::Host) => (host, 0),
            (host, Reach::Port(port)) => (host, port),
        };
        Site { host: host.to_owned(), port, secure: true }
    }

    /// Every pattern that matches the site, the most specific first.
    pub fn matching(site: &Site) -> Vec<Self> {
        let wildcards = iter::successors(Some(site.host.as_str()), |host| {
            host.split_once('.').map(|(_, parent)| parent)
        });
        [Self::port_of(site), Self::host_of(site)]
            .into_iter()
            .chain(wildcards.map(|host| Self(["*.", host].concat())))
            .collect()
    }

    /// Whether this pattern matches every site that the other does.
    pub fn covers(&self, other: &Self) -> bool {
        Self::matching(&other.example()).contains(self)
    }

    pub fn overlaps(&self, other: &Self) -> bool {
        self.covers(other) || other.covers(self)
    }
}

/// The site that the text after a scheme names, and the port if it spells one.
fn parse_authority(text: &str) -> Option<(Site, Option<u16>)> {
    // A URL hides a port that is its scheme's default, and no port is the default of both.
    let plain = Url::parse(&format!("http://{text}")).ok()?;
    let secure = Url::parse(&format!("https://{text}")).ok()?;
    Some((Site::of(&secure)?, plain.port().or(secure.port())))
}

fn normalise(text: &str) -> Option<Pattern> {
    if let Ok(address) = text.parse::<Ipv6Addr>() {
        return normalise(&format!("[{address}]"));
    }
    let pasted = text.split_once("://").filter(|(scheme, _)| !scheme.contains(['/', '?']));
    let rest = match pasted {
        Some((scheme, rest)) => {
            ["http", "https"].iter().any(|web| scheme.eq_ignore_ascii_case(web)).then_some(rest)?
        }
        None => text,
    };
    let (authority, path) = rest.split_once(['/', '\\', '?', '#']).unwrap_or((rest, ""));
    // The URL parser would drop a line break and so join two hosts into one.
    if authority.contains(char::is_whitespace) || (pasted.is_none() && authority.contains('@')) {
        return None;
    }
    // With a slash missing, `https:/a.com` would be the host "https".
    if authority.ends_with(':') {
        return None;
    }
    let wildcard = authority.strip_prefix("*.");
    let (site, port) = parse_authority(wildcard.unwrap_or(authority))?;

    let is_label = |label: &str| {
        !label.is_empty() && label.bytes().all(|b| b.is_ascii_alphanumeric() || b"-_".contains(&b))
    };
    let is_address_range = pasted.is_none() && site.is_ip_address() && path.parse::<u8>().is_ok();
    if is_address_range || !(site.is_ip_address() || site.host.split('.').all(is_label)) {
        return None;
    }
    match (wildcard, port) {
        (None, None) => Some(Pattern::host_of(&site)),
        (None, Some(port @ 1..)) => Some(Pattern::port_of(&Site { port, ..site })),
        (Some(_), None) if !site.is_ip_address() => Some(Pattern(format!("*.{}", site.host))),
        _ => None,
    }
}

impl FromStr for Pattern {
    type Err = PatternError;

    fn from_str(text: &str) -> Result<Self, PatternError> {
        if text.len() > MAX_INPUT_BYTES {
            return Err(PatternError::TooLong(excerpt(text)));
        }
        let pattern =
            normalise(text.trim()).ok_or_else(|| PatternError::Malformed(excerpt(text)))?;
        let (host, _) = pattern.parts();
        if host.len() > MAX_HOST_BYTES || host.split('.').count() > MAX_LABELS {
            return Err(PatternError::TooLong(excerpt(text)));
        }
        Ok(pattern)
    }
}

impl TryFrom<String> for Pattern {
    type Error = PatternError;

    fn try_from(text: String) -> Result<Self, PatternError> {
        text.parse()
    }
}

impl Borrow<str> for Pattern {
    fn borrow(&self) -> &str {
        &self.0
    }
}

impl fmt::Display for Pattern {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.0)
    }
}
