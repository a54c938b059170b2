//! The one normaliser: what a URL stands for, however it is spelled.

use url::{Host, Url};

/// A normalised host, with the port and the security of a connection to it.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Site {
    pub host: String,
    pub port: u16,
    pub secure: bool,
}

impl Site {
    pub fn of(url: &Url) -> Option<Self> {
        let secure = match url.scheme() {
            "https" | "wss" => true,
            "http" | "ws" => false,
            _ => return None,
        };
        let host = match url.host()? {
            Host::Ipv6(ip) => ip.to_ipv4_mapped().map_or(format!("[{ip}]"), |ip| ip.to_string()),
            Host::Ipv4(ip) => ip.to_string(),
            Host::Domain(name) if name.ends_with('.') => {
                Host::parse(name.trim_end_matches('.')).ok()?.to_string()
            }
            Host::Domain(name) => name.to_owned(),
        };
        Some(Self { host, port: url.port_or_known_default()?, secure })
    }

    pub fn is_ip_address(&self) -> bool {
        self.host.starts_with('[') || self.host.parse::<std::net::Ipv4Addr>().is_ok()
    }

    /// Whether this is a name for this machine, or an address that may be one.
    pub fn may_be_local(&self) -> bool {
        self.is_ip_address() || self.is_localhost()
    }

    pub(super) fn is_localhost(&self) -> bool {
        self.host.rsplit('.').next() == Some("localhost")
    }

    pub fn origin(&self) -> String {
        format!("{}://{}:{}", if self.secure { "https" } else { "http" }, self.host, self.port)
    }
}

/// What a document or a request belongs to, as far as the policy cares.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Place {
    Site(Site),
    /// A browser page, or a blank one that no site made.
    Hostless,
    /// Extension pages and local files.
    Protected,
    /// It may belong to a site, and we cannot tell which.
    Unknown,
}

impl Place {
    /// Where a URL is, going by its text alone. See [`Place::is_inherited`].
    pub fn of(url: &str) -> Self {
        let Ok(url) = Url::parse(url) else { return Self::Unknown };
        match url.scheme() {
            "http" | "https" | "ws" | "wss" => Site::of(&url).map_or(Self::Unknown, Self::Site),
            "blob" | "view-source" | "filesystem" => match Url::parse(url.path()) {
                // Wrappers do not nest in real use, and following them would be unbounded.
                Ok(inner) if inner.cannot_be_a_base() => Self::Unknown,
                Ok(inner) if inner.scheme() != url.scheme() => Self::of(inner.as_str()),
                _ => Self::Unknown,
            },
            "file" | "devtools" | "isolated-app" => Self::Protected,
            scheme if scheme.ends_with("extension") => Self::Protected,
            "about" | "chrome" | "chrome-search" | "chrome-error" | "chrome-untrusted" | "edge"
            | "brave" | "vivaldi" | "opera" => Self::Hostless,
            _ => Self::Unknown,
        }
    }

    /// Whether a document at this URL belongs to whoever made it, which the URL does not say.
    pub fn is_inherited(url: &str) -> bool {
        url.is_empty()
            || ["about:", "data:", "blob:null"].iter().any(|start| url.starts_with(start))
    }

    pub fn site(&self) -> Option<&Site> {
        match self {
            Self::Site(site) => Some(site),
            _ => None,
        }
    }

    pub fn host(&self) -> Option<&str> {
        self.site().map(|site| site.host.as_str())
    }
}
