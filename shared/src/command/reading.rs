//! The arguments of commands that leave the page as it was.

use std::path::PathBuf;

use clap::{Args, ValueEnum};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Ref, Target};
use crate::Millis;

const DEFAULT_MAX_CHARS: usize = 16_000;

#[derive(Clone, Copy, Debug, Default, Args, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Cap {
    /// Stop after this many characters [default: 16000]
    #[arg(long, value_name = "N")]
    pub max_chars: Option<std::num::NonZeroUsize>,
    /// Lift the cap; a snapshot also marks what is covered or clipped
    #[arg(long)]
    pub all: bool,
}

impl Cap {
    pub fn chars(self) -> Option<usize> {
        self.max_chars.map(Into::into).or((!self.all).then_some(DEFAULT_MAX_CHARS))
    }
}

#[derive(Clone, Debug, Default, Args, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Snapshot {
    #[command(flatten)]
    #[serde(flatten)]
    pub target: Target,
    #[command(flatten)]
    #[serde(flatten)]
    pub cap: Cap,
    /// Controls only
    #[arg(long, short)]
    pub interactive: bool,
    /// Only the lines that hold this phrase, and those above them
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    pub find: Option<String>,
    /// Go on from this ref
    #[arg(long, value_name = "REF")]
    pub from: Option<Ref>,
    /// Only what differs from your last snapshot of this tab
    #[arg(long)]
    pub diff: bool,
}

#[derive(Clone, Debug, Default, Args, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Text {
    #[command(flatten)]
    #[serde(flatten)]
    pub target: Target,
    #[command(flatten)]
    #[serde(flatten)]
    pub cap: Cap,
    /// Skip this many characters, to go on from a capped reply
    #[arg(long, value_name = "N")]
    pub offset: Option<usize>,
    /// Keep headings, lists, links, tables and code, as Markdown
    #[arg(long)]
    pub markdown: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, ValueEnum, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum ImageFormat {
    Png,
    #[value(alias = "jpg")]
    Jpeg,
}

#[derive(Clone, Debug, Default, Args, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Screenshot {
    #[command(flatten)]
    #[serde(flatten)]
    pub target: Target,
    /// The whole page, not just what is in view
    #[arg(long)]
    pub full: bool,
    /// Draw each control's ref on the picture
    #[arg(long)]
    pub annotate: bool,
    /// [default: by the file's extension, else png]
    #[arg(long)]
    pub format: Option<ImageFormat>,
    /// Save it here
    #[arg(long, value_name = "PATH")]
    pub out: Option<PathBuf>,
}

#[derive(Clone, Debug, Default, Args, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Pdf {
    /// Save it here
    #[arg(long, value_name = "PATH")]
    pub out: Option<PathBuf>,
}

#[derive(
    Clone, Copy, Debug, PartialEq, ValueEnum, Serialize, Deserialize, JsonSchema, strum::Display,
)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Level {
    Debug,
    Log,
    Info,
    #[value(alias = "warn")]
    Warning,
    Error,
}

#[derive(Clone, Debug, Default, Args, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Console {
    /// Only from this Unix time on, in milliseconds
    #[arg(long, value_name = "MS")]
    pub since: Option<Millis>,
    /// Only these levels
    #[arg(long, value_delimiter = ',', num_args = 1..)]
    pub level: Vec<Level>,
}

#[derive(Clone, Debug, Default, Args, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Network {
    /// Only from this Unix time on, in milliseconds
    #[arg(long, value_name = "MS")]
    pub since: Option<Millis>,
    /// Only addresses that contain this
    #[arg(long, value_name = "PART")]
    pub url: Option<String>,
    /// Add headers; cookies and credentials are masked
    #[arg(long)]
    pub headers: bool,
    /// Show the response to the request with this id
    #[arg(long, value_name = "ID", conflicts_with_all = ["since", "url", "headers"])]
    pub body: Option<u64>,
}

#[derive(
    Clone, Copy, Debug, PartialEq, ValueEnum, Serialize, Deserialize, JsonSchema, strum::Display,
)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Presence {
    Visible,
    Hidden,
    Present,
}

#[derive(Clone, Debug, Default, Args, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Wait {
    #[command(flatten)]
    #[serde(flatten)]
    pub target: Target,
    /// What the target should become [default: visible]
    #[arg(long)]
    pub state: Option<Presence>,
    /// Until the page shows this phrase
    #[arg(long, allow_hyphen_values = true)]
    pub text: Option<String>,
    /// Until the address contains this; * stands for anything
    #[arg(long, value_name = "PART")]
    pub url: Option<String>,
    /// Until no request has been under way for half a second
    #[arg(long)]
    pub idle: bool,
}
