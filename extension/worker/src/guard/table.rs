//! Flattens a policy into clauses that Chrome's request rules can express.
//!
//! Layers cannot be stacked by priority, so the engine is asked about each pattern of every layer,
//! and patterns with the same shape and answer share a clause.

use std::{
    collections::{BTreeMap, BTreeSet},
    net::Ipv4Addr,
};

use reins_shared::policy::{Entry, Place, Policy, Reach, Site, Traffic};

const DEFAULT_RANK: u32 = 1;
/// Above any wildcard, which ranks by its number of labels.
const HOST_RANK: u32 = 50;
const PORT_RANK: u32 = 51;
/// Chrome compiles a regex within 2 KB, which holds this many labels and ports together.
const REGEX_BUDGET: usize = 14;

/// Requests that it matches get its traffic, unless a clause of a higher rank matches too.
#[derive(Debug, PartialEq)]
pub struct Clause {
    pub rank: u32,
    /// These hosts and their subdomains. Empty for every host.
    pub domains: Vec<String>,
    /// Narrows that to the hosts themselves, or to some of their ports.
    pub regex: Option<String>,
    pub traffic: Traffic,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Shape {
    Address,
    Labels(usize),
}

impl Shape {
    fn of(site: &Site) -> Self {
        if site.is_ip_address() {
            Self::Address
        } else {
            Self::Labels(site.host.split('.').count())
        }
    }

    /// Matches a URL whose host is in the clause's domains only if it is no subdomain of them.
    fn regex(self, scheme: &str, port: &str) -> String {
        let host = match self {
            Self::Address => r"(?:[\d.]+|\[[^/]*\])".to_owned(),
            Self::Labels(count) => format!(r"(?:[^.]*\.){{{}}}[^./:]*\.?", count - 1),
        };
        format!("^{scheme}://(?:[^/]*@)?{host}{port}/")
    }

    fn ports_per_regex(self) -> usize {
        match self {
            Self::Address => REGEX_BUDGET / 2,
            Self::Labels(count) => REGEX_BUDGET.saturating_sub(count).max(1),
        }
    }
}

const ANY_SCHEME: &str = "[a-z]+";

/// The ways that Chrome may spell a normalised host.
fn spellings(host: &str) -> Vec<String> {
    let mapped = host.parse::<Ipv4Addr>().ok().map(|address| {
        let [.., high, low] = address.to_ipv6_mapped().segments();
        format!("[::ffff:{high:x}:{low:x}]")
    });
    [host.to_owned()].into_iter().chain(mapped).collect()
}

pub fn flatten(policy: &Policy) -> Vec<Clause> {
    let traffic = |site: Site| policy.judge(&Place::Site(site)).traffic();
    let at = |host: String| traffic(Site { host, port: 0, secure: true });

    let mut hosts = BTreeMap::<_, Vec<String>>::new();
    let mut ports = BTreeSet::new();
    for entry in policy.entries() {
        let pattern = match entry {
            Entry::Pattern(pattern) => pattern,
            Entry::Origin(site) => {
                ports.insert((site.host, site.port));
                continue;
            }
            Entry::Everything => continue,
        };
        let (host, reach) = pattern.parts();
        let (rank, shape, beneath) = match reach {
            Reach::Port(port) => {
                ports.insert((host.to_owned(), port));
                continue;
            }
            Reach::Host => (HOST_RANK, Some(Shape::of(&pattern.example())), host),
            Reach::Subdomains => {
                let parent = host.split_once('.').unwrap_or_default().1;
                (host.split('.').fold(DEFAULT_RANK, |rank, _| rank + 1), None, parent)
            }
        };
        let own = traffic(pattern.example());
        if own != at(format!("*.{beneath}")) {
            hosts.entry((rank, shape, own)).or_default().extend(spellings(host));
        }
    }

    let default =
        Clause { rank: DEFAULT_RANK, domains: Vec::new(), regex: None, traffic: at(String::new()) };
    let by_host = hosts.into_iter().map(|((rank, shape, traffic), domains)| {
        let named = shape.filter(|shape| *shape != Shape::Address);
        Clause {
            rank,
            domains,
            regex: named.map(|shape| shape.regex(ANY_SCHEME, r"(?::\d+)?")),
            traffic,
        }
    });
    [default].into_iter().chain(by_host).chain(port_clauses(ports, traffic)).collect()
}

fn port_clauses(ports: BTreeSet<(String, u16)>, traffic: impl Fn(Site) -> Traffic) -> Vec<Clause> {
    // A URL spells no port that is its scheme's default, which `None` stands for.
    let mut hosts_by_port = BTreeMap::<_, Vec<String>>::new();
    for (host, port) in ports {
        let site = |port, secure| Site { host: host.clone(), port, secure };
        let (plain, secure) = (traffic(site(port, false)), traffic(site(port, true)));
        let schemes = if plain == secure && ![80, 443].contains(&port) {
            vec![(ANY_SCHEME, Some(port), plain)]
        } else {
            let spelled = |default| Some(port).filter(|port| *port != default);
            vec![("(?:http|ws)", spelled(80), plain), ("(?:https|wss)", spelled(443), secure)]
        };
        for (scheme, spelled, own) in schemes {
            if own != traffic(site(0, true)) {
                let key = (Shape::of(&site(0, true)), scheme, own, spelled);
                hosts_by_port.entry(key).or_default().extend(spellings(&host));
            }
        }
    }

    let mut ports_by_hosts = BTreeMap::<_, Vec<String>>::new();
    for ((shape, scheme, own, port), domains) in hosts_by_port {
        let spelled = port.map_or(String::new(), |port| format!(":{port}"));
        ports_by_hosts.entry((shape, scheme, own, domains)).or_default().push(spelled);
    }
    let mut clauses = Vec::new();
    for ((shape, scheme, traffic, domains), ports) in ports_by_hosts {
        for ports in ports.chunks(shape.ports_per_regex()) {
            let regex = Some(shape.regex(scheme, &format!("(?:{})", ports.join("|"))));
            clauses.push(Clause { rank: PORT_RANK, domains: domains.clone(), regex, traffic });
        }
    }
    clauses
}

/// Clauses for what no rule can open.
pub fn protections(ports: &BTreeSet<u16>) -> Vec<Clause> {
    let refuse =
        |domains, regex| Clause { rank: 1, domains, regex: Some(regex), traffic: Traffic::Nothing };
    // Chrome's domain lists ignore one final dot, and the engine ignores them all.
    let mut clauses = vec![refuse(Vec::new(), r"^[a-z]+://[^/]*\.\.(?::\d+)?/".into())];
    for port in ports {
        let spelled =
            if [80, 443].contains(port) { format!("(?::{port})?") } else { format!(":{port}") };
        let named = format!("^{ANY_SCHEME}://(?:[^/]*@)?[^/:]*{spelled}/");
        clauses.push(refuse(vec!["localhost".into()], named));
        clauses.push(refuse(Vec::new(), Shape::Address.regex(ANY_SCHEME, &spelled)));
    }
    clauses
}
