//! Scopes: the form of every layer but the profile.

use std::{collections::BTreeSet, fmt, str::FromStr, sync::Arc};

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

use super::{Basis, Pattern, PatternError, Place, Reach, Site, Tier};
use crate::failure::{Outcome, within_limit};

const MAX_LAYERS: usize = 256;
const MAX_ENTRIES: usize = 50_000;

/// An item of a scope's list.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(into = "String")]
pub enum Entry {
    Everything,
    Pattern(Pattern),
    /// Only in an `allow` list, where matching less is the safe reading of a URL.
    Origin(Site),
}

impl Entry {
    /// Reads an item of an `allow` list.
    pub fn allowed(text: &str) -> Result<Self, PatternError> {
        let entry = text.parse()?;
        match (&entry, url::Url::parse(text.trim()).ok().as_ref().and_then(Site::of)) {
            (Self::Pattern(pattern), Some(_)) if pattern.parts().1 == Reach::Subdomains => {
                Err(PatternError::WildcardOrigin(crate::text::excerpt(text)))
            }
            (Self::Pattern(pattern), Some(site)) if pattern.parts().0 != site.host => {
                Err(PatternError::Malformed(crate::text::excerpt(text)))
            }
            (_, Some(site)) => Ok(Self::Origin(site)),
            (_, None) => Ok(entry),
        }
    }
}

impl FromStr for Entry {
    type Err = PatternError;

    fn from_str(text: &str) -> Result<Self, PatternError> {
        if text.trim() == "*" { Ok(Self::Everything) } else { text.parse().map(Self::Pattern) }
    }
}

/// Parses while the deserializer is still at the string, so that an error gets that line.
#[derive(Clone, Copy)]
struct EntryReader(fn(&str) -> Result<Entry, PatternError>);

impl de::Visitor<'_> for EntryReader {
    type Value = Entry;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a site, in quotes")
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<Entry, E> {
        self.0(text).map_err(E::custom)
    }
}

impl<'de> de::DeserializeSeed<'de> for EntryReader {
    type Value = Entry;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<Entry, D::Error> {
        deserializer.deserialize_str(self)
    }
}

impl<'de> Deserialize<'de> for Entry {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_str(EntryReader(str::parse))
    }
}

impl From<Entry> for String {
    fn from(entry: Entry) -> Self {
        entry.to_string()
    }
}

impl fmt::Display for Entry {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Everything => f.write_str("*"),
            Self::Pattern(pattern) => pattern.fmt(f),
            Self::Origin(site) => f.write_str(&site.origin()),
        }
    }
}

pub type List = BTreeSet<Entry>;

/// `"*"`, or a list that is never empty.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Allow(List);

impl Allow {
    pub fn of(entries: List) -> Option<Self> {
        (!entries.is_empty()).then_some(Self(entries))
    }

    pub fn is_everything(&self) -> bool {
        self.0.contains(&Entry::Everything)
    }
}

impl Default for Allow {
    fn default() -> Self {
        Self(List::from([Entry::Everything]))
    }
}

impl Serialize for Allow {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        if *self == Self::default() {
            "*".serialize(serializer)
        } else {
            self.0.serialize(serializer)
        }
    }
}

impl<'de> Deserialize<'de> for Allow {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct StarOrList;

        impl<'de> de::Visitor<'de> for StarOrList {
            type Value = Allow;

            fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str("`allow` to be \"*\" or a list of sites")
            }

            fn visit_str<E: de::Error>(self, text: &str) -> Result<Allow, E> {
                let wrong = || E::invalid_value(de::Unexpected::Str(text), &self);
                (text.trim() == "*").then(Allow::default).ok_or_else(wrong)
            }

            fn visit_seq<A: de::SeqAccess<'de>>(self, mut items: A) -> Result<Allow, A::Error> {
                let mut entries = List::new();
                while let Some(entry) = items.next_element_seed(EntryReader(Entry::allowed))? {
                    entries.insert(entry);
                }
                Allow::of(entries).ok_or_else(|| {
                    de::Error::custom("`allow` is empty — list some sites, or write \"*\" for all")
                })
            }
        }

        deserializer.deserialize_any(StarOrList)
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Scope {
    pub allow: Allow,
    pub readonly: List,
    pub deny: List,
    pub scripts: bool,
}

impl Default for Scope {
    fn default() -> Self {
        Self { allow: Allow::default(), readonly: List::new(), deny: List::new(), scripts: true }
    }
}

impl Scope {
    /// What stands in for a scope that cannot be read.
    pub fn nothing() -> Self {
        Self { deny: List::from([Entry::Everything]), ..Self::default() }
    }

    /// The entries that would match a place, the most specific first.
    pub(super) fn entries_matching(place: &Place, patterns: Vec<Pattern>) -> Vec<Entry> {
        let origin = place.site().cloned().map(Entry::Origin);
        let patterns = patterns.into_iter().map(Entry::Pattern);
        origin.into_iter().chain(patterns).chain([Entry::Everything]).collect()
    }

    pub(super) fn judge(&self, matching: &[Entry]) -> (Tier, Basis) {
        [(&self.deny, Tier::Deny), (&self.readonly, Tier::Read), (&self.allow.0, Tier::Full)]
            .into_iter()
            .find_map(|(list, tier)| {
                let entry = matching.iter().find(|entry| list.contains(entry))?;
                Some((tier, Basis::Named(entry.clone())))
            })
            .unwrap_or((Tier::Deny, Basis::Unlisted))
    }

    pub fn entries(&self) -> impl Iterator<Item = &Entry> {
        self.allow.0.iter().chain(&self.readonly).chain(&self.deny)
    }

    pub fn restricts_sites(&self) -> bool {
        !(self.allow.is_everything() && self.readonly.is_empty() && self.deny.is_empty())
    }

    /// Its lists, in words.
    pub fn sites(&self) -> String {
        let lists = [("allow", &self.allow.0), ("readonly", &self.readonly), ("deny", &self.deny)];
        let worded = lists.into_iter().filter(|(_, list)| !list.is_empty()).map(|(name, list)| {
            let entries: Vec<_> = list.iter().map(Entry::to_string).collect();
            format!("{name} {}", entries.join(", "))
        });
        worded.collect::<Vec<_>>().join("; ")
    }
}

impl fmt::Display for Scope {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}; scripts {}", self.sites(), if self.scripts { "on" } else { "off" })
    }
}

/// Who or what set a limit.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase", tag = "layer", content = "name")]
pub enum Source {
    Protected,
    Managed,
    Profile,
    File,
    Agent(String),
    Session(String),
    Tab,
    /// Flags, the environment or a config file, as the caller names it.
    Call(String),
}

impl Source {
    pub fn kind(&self) -> &'static str {
        match self {
            Self::Protected => "protected",
            Self::Managed => "managed",
            Self::Profile => "profile",
            Self::File => "file",
            Self::Agent(_) => "agent",
            Self::Session(_) => "session",
            Self::Tab => "tab",
            Self::Call(_) => "call",
        }
    }
}

impl fmt::Display for Source {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Protected => f.write_str("protected pages"),
            Self::Managed => f.write_str("the managed policy"),
            Self::Profile => f.write_str("the profile"),
            Self::File => f.write_str("the policy file"),
            Self::Agent(name) => write!(f, "agent {name}"),
            Self::Session(id) => write!(f, "session {id}"),
            Self::Tab => f.write_str("this tab's limits"),
            Self::Call(origin) => write!(f, "this call ({origin})"),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Layer {
    #[serde(flatten)]
    pub source: Source,
    pub scope: Arc<Scope>,
}

/// Narrows by adding layers, skipping those that would change nothing. Lists are never merged.
pub fn stack(layers: &mut Vec<Layer>, more: impl IntoIterator<Item = Layer>) -> Outcome<()> {
    for layer in more {
        if (layer.scope.restricts_sites() || !layer.scope.scripts) && !layers.contains(&layer) {
            within_limit(layers.len() + 1, MAX_LAYERS, "stacked scopes")?;
            let entries = layers.iter().chain([&layer]).map(|layer| layer.scope.entries().count());
            within_limit(entries.sum(), MAX_ENTRIES, "sites in stacked scopes")?;
            layers.push(layer);
        }
    }
    Ok(())
}
