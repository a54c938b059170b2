//! The one engine: which tier a place has, and which layer and rule decided it.

mod destination;
mod engine;
mod pattern;
mod profile;
mod scope;
mod site;
mod tier;
mod verdict;

pub use destination::Destination;
pub use engine::Policy;
pub use pattern::{Pattern, PatternError, Reach};
pub use profile::{Author, Profile, Rule};
pub use scope::{Allow, Entry, Layer, List, Scope, Source, stack};
pub use site::{Place, Site};
pub use tier::Tier;
pub use verdict::{Basis, Traffic, Verdict};
