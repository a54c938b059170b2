//! How a command names an element.

use std::{fmt, str::FromStr};

use clap::Args;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{
    failure::{Code, Outcome},
    text::excerpt,
};

/// A snapshot line's name, unique in its browser.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
#[serde(try_from = "String", into = "String")]
#[schemars(inline, description = "")]
pub struct Ref(pub u64);

impl FromStr for Ref {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let digits = text.trim().trim_start_matches('@').strip_prefix('e');
        digits.and_then(|digits| digits.parse().ok()).map(Self).ok_or_else(|| {
            format!("{} is not a ref — take one such as e5 from `reins snapshot`", excerpt(text))
        })
    }
}

impl TryFrom<String> for Ref {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        text.parse()
    }
}

impl From<Ref> for String {
    fn from(name: Ref) -> Self {
        name.to_string()
    }
}

impl fmt::Display for Ref {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "e{}", self.0)
    }
}

/// A position or a distance, in CSS pixels.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[schemars(inline, description = "")]
pub struct Point(pub f64, pub f64);

impl FromStr for Point {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let number = |text: &str| text.trim().parse().ok().filter(|n: &f64| n.is_finite());
        text.split_once(',')
            .and_then(|(x, y)| Some(Self(number(x)?, number(y)?)))
            .ok_or("give two numbers, such as 120,40")
    }
}

impl std::ops::Add for Point {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self(self.0 + other.0, self.1 + other.1)
    }
}

// One of: a ref, a selector, a role with or without a name, or a label.
#[derive(Clone, Debug, Default, Args, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Target {
    /// The element with this ref, from a snapshot
    #[arg(long = "ref", id = "ref", value_name = "REF")]
    pub r#ref: Option<Ref>,
    /// The one element that matches this CSS selector
    #[arg(long, value_name = "CSS")]
    pub selector: Option<String>,
    /// The one element with this role, as snapshots show it
    #[arg(long)]
    pub role: Option<String>,
    /// With a role: the element's name
    #[arg(long, allow_hyphen_values = true)]
    pub name: Option<String>,
    /// The one field with this label
    #[arg(long, allow_hyphen_values = true)]
    pub label: Option<String>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Locator {
    Ref(Ref),
    Selector(String),
    Role { role: String, name: Option<String> },
    Label(String),
}

impl Target {
    pub fn locator(&self) -> Outcome<Option<Locator>> {
        let Self { r#ref, selector, role, name, label } = self.clone();
        Ok(match (r#ref, selector, role, name, label) {
            (None, None, None, None, None) => None,
            (Some(name), None, None, None, None) => Some(Locator::Ref(name)),
            (None, Some(css), None, None, None) => Some(Locator::Selector(css)),
            (None, None, Some(role), name, None) => Some(Locator::Role { role, name }),
            (None, None, None, None, Some(label)) => Some(Locator::Label(label)),
            _ => return Err(Self::usage()),
        })
    }

    pub fn required(&self) -> Outcome<Locator> {
        self.locator()?.ok_or_else(Self::usage)
    }

    fn usage() -> crate::failure::Failure {
        Code::Usage.because("name one target: --ref, --selector, --role (with --name) or --label")
    }
}
