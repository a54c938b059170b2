//! The arguments of commands that act on a page.

use std::path::PathBuf;

use clap::{Args, ValueEnum};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Point, Ref, Target};

#[derive(Clone, Debug, Args, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Open {
    /// Without a scheme: http for this machine, else https
    pub url: String,
    /// Leave the person's tab in front
    #[arg(long)]
    #[serde(default)]
    pub background: bool,
    /// If you already have a tab on this site, return that one
    #[arg(long)]
    #[serde(default)]
    pub reuse: bool,
}

#[derive(Clone, Debug, Args, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Nav {
    /// A URL, back, forward or reload
    #[arg(value_name = "URL|back|forward|reload")]
    pub url: String,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, ValueEnum, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Button {
    #[default]
    Left,
    Right,
    Middle,
}

#[derive(Clone, Debug, Default, Args, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Click {
    #[command(flatten)]
    #[serde(flatten)]
    pub target: Target,
    /// A position in the viewport, as a screenshot shows it
    #[arg(long, value_name = "X,Y")]
    pub at: Option<Point>,
    /// [default: left]
    #[arg(long)]
    pub button: Option<Button>,
    /// 2 is a double click
    #[arg(long, value_name = "N")]
    pub count: Option<std::num::NonZeroU8>,
}

#[derive(Clone, Debug, Args, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Type {
    #[command(flatten)]
    #[serde(flatten)]
    pub target: Target,
    /// What to type, into the target or else the focused field; - reads standard input
    #[arg(long, allow_hyphen_values = true)]
    pub text: String,
    /// Press Enter afterwards
    #[arg(long)]
    #[serde(default)]
    pub enter: bool,
}

#[derive(Clone, Debug, Args, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Fill {
    #[command(flatten)]
    #[serde(flatten)]
    pub target: Target,
    /// The new value; - reads standard input
    #[arg(long, allow_hyphen_values = true)]
    pub value: String,
}

#[derive(Clone, Debug, Args, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Select {
    #[command(flatten)]
    #[serde(flatten)]
    pub target: Target,
    /// An option's value or label; repeat it for a multiple select
    #[arg(long, required = true, allow_hyphen_values = true)]
    pub value: Vec<String>,
}

#[derive(Clone, Debug, Args, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Press {
    #[command(flatten)]
    #[serde(flatten)]
    pub target: Target,
    /// Such as Enter, ArrowDown or Control+a
    #[arg(long, allow_hyphen_values = true)]
    pub key: String,
}

#[derive(Clone, Debug, Default, Args, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Drag {
    #[command(flatten)]
    #[serde(flatten)]
    pub target: Target,
    /// Drop it on the element with this ref
    #[arg(long, value_name = "REF")]
    pub to_ref: Option<Ref>,
    /// Drop it on the element that matches this selector
    #[arg(long, value_name = "CSS")]
    pub to_selector: Option<String>,
    /// Drop it this far away
    #[arg(long, value_name = "DX,DY", allow_hyphen_values = true)]
    pub by: Option<Point>,
}

#[derive(Clone, Copy, Debug, PartialEq, ValueEnum, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Edge {
    Top,
    Bottom,
}

#[derive(Clone, Debug, Default, Args, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Scroll {
    #[command(flatten)]
    #[serde(flatten)]
    pub target: Target,
    /// Scroll the page, or the target's box, this far
    #[arg(long, value_name = "DX,DY", allow_hyphen_values = true)]
    pub by: Option<Point>,
    /// Scroll the page, or the target's box, to this end
    #[arg(long)]
    pub to: Option<Edge>,
}

/// A file's bytes, so that the browser needs no access to the caller's disk.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct FileContent {
    pub name: String,
    pub mime: String,
    pub base64: String,
}

#[derive(Clone, Debug, Args, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Upload {
    #[command(flatten)]
    #[serde(flatten)]
    pub target: Target,
    /// The files to give
    #[arg(long, required = true, num_args = 1.., value_name = "PATH")]
    pub file: Vec<PathBuf>,
    /// Filled in by the face.
    #[arg(skip)]
    #[serde(default)]
    #[schemars(skip)]
    pub contents: Vec<FileContent>,
}

#[derive(Clone, Debug, Default, Args, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Dialog {
    /// Press OK
    #[arg(long)]
    pub accept: bool,
    /// Press Cancel
    #[arg(long)]
    pub dismiss: bool,
    /// The answer to a prompt; - reads standard input
    #[arg(long, allow_hyphen_values = true)]
    pub text: Option<String>,
}

#[derive(Clone, Debug, Args, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Resize {
    /// In CSS pixels
    #[arg(long)]
    pub width: u32,
    /// In CSS pixels
    #[arg(long)]
    pub height: u32,
}

#[derive(Clone, Debug, Args, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Eval {
    /// The script, whose last value is returned; - reads standard input
    #[arg(value_name = "EXPR", allow_negative_numbers = true)]
    pub expression: String,
    /// Wait for a promise, and allow await at the top level
    #[arg(long = "await", id = "await")]
    #[serde(default)]
    pub r#await: bool,
}

#[derive(Clone, Debug, Args, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Cdp {
    /// Such as Page.getLayoutMetrics
    pub method: String,
    /// Its parameters, as a JSON object
    #[arg(value_name = "JSON", value_parser = |text: &str| serde_json::from_str::<Params>(text))]
    pub params: Option<Params>,
}

pub type Params = serde_json::Map<String, serde_json::Value>;
