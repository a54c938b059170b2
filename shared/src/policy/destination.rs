//! Where an agent may ask to go.

use std::str::FromStr;

use url::Url;

use super::{Place, Site};
use crate::failure::{Code, Failure};

const BLANK: &str = "about:blank";
const MAX_URL_BYTES: usize = 2 * 1024 * 1024;

/// An http(s) URL without credentials, or `about:blank`.
#[derive(Clone, Debug, PartialEq)]
pub struct Destination {
    /// As we serialised it, so the browser cannot read it another way.
    pub url: String,
    pub place: Place,
}

/// Adds the scheme that people leave out: http for this machine, else https.
fn parse_typed(text: &str) -> Option<Url> {
    let is_host_and_port = |url: &Url| {
        !["javascript", "data", "about", "blob"].contains(&url.scheme())
            && url.cannot_be_a_base()
            && url.path().split('/').next().is_some_and(|port| port.parse::<u16>().is_ok())
    };
    match Url::parse(text) {
        Ok(url) if !is_host_and_port(&url) => return Some(url),
        Err(error) if error != url::ParseError::RelativeUrlWithoutBase => return None,
        _ if text.starts_with(['/', '\\', '.']) => return None,
        _ => {}
    }
    let secure = Url::parse(&format!("https://{text}")).ok()?;
    let site = Site::of(&secure)?;
    let is_loopback = site.is_localhost()
        || (site.is_ip_address() && site.host.starts_with("127."))
        || ["[::1]", "0.0.0.0"].contains(&site.host.as_str());
    if is_loopback { Url::parse(&format!("http://{text}")).ok() } else { Some(secure) }
}

impl FromStr for Destination {
    type Err = Failure;

    fn from_str(text: &str) -> Result<Self, Failure> {
        // The text is not repeated: it may hold a password.
        let malformed =
            || Code::Usage.because("that is not a URL — give one such as https://example.com/");
        crate::failure::within_limit(text.len(), MAX_URL_BYTES, "bytes in the URL")?;
        let url = parse_typed(text.trim()).ok_or_else(malformed)?;
        if url.as_str() == BLANK {
            return Ok(Self { url: url.into(), place: Place::Hostless });
        }
        if !["http", "https"].contains(&url.scheme()) {
            return Err(Failure::blocked(format_args!(
                "{}: is not a destination — use an http(s) URL or {BLANK}",
                crate::text::shortened(url.scheme(), 40)
            )));
        }
        let site = Site::of(&url).ok_or_else(malformed)?;
        if !url.username().is_empty() || url.password().is_some() {
            let mut refusal = Failure::blocked(format_args!(
                "this URL leads to {} and carries credentials — remove everything up to the @",
                site.host
            ));
            refusal.detail.host = Some(site.host);
            return Err(refusal);
        }
        Ok(Self { url: url.into(), place: Place::Site(site) })
    }
}
