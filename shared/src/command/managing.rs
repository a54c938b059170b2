//! The arguments of commands about the policy, sessions and agents.

use std::path::PathBuf;

use clap::{Args, Subcommand};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use strum::IntoStaticStr;

use crate::{
    policy::{Pattern, Tier},
    state::PolicyFile,
};

#[derive(Clone, Debug, Subcommand, Serialize, Deserialize, JsonSchema, IntoStaticStr)]
#[serde(rename_all = "lowercase", deny_unknown_fields)]
#[strum(serialize_all = "lowercase")]
pub enum PolicyCommand {
    /// Deny sites
    Deny {
        /// host, *.host or host:port
        #[arg(required = true, value_name = "PATTERN")]
        patterns: Vec<Pattern>,
    },
    /// Make sites read-only
    Readonly {
        /// host, *.host or host:port
        #[arg(required = true, value_name = "PATTERN")]
        patterns: Vec<Pattern>,
    },
    /// Lower the tier of sites that have no rule
    Default { tier: Tier },
    /// Always fails: only the extension's popup can grant
    Allow {
        #[arg(value_name = "PATTERN")]
        patterns: Vec<String>,
    },
    /// Show a URL's tier, and the layer and rule that decide it
    Explain { url: String },
    /// Put the scope flags on a tab until it is closed or released
    Narrow,
    /// Add the limits and agents in a JSON file
    Apply(Box<Apply>),
}

#[derive(Clone, Debug, Args, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Apply {
    pub file: PathBuf,
    /// Show what would change, and change nothing
    #[arg(long)]
    pub dry_run: bool,
    /// Filled in by the face.
    #[arg(skip)]
    #[schemars(skip)]
    pub content: PolicyFile,
    /// Filled in by the face: the token that the file names for each of its agents.
    #[arg(skip)]
    #[schemars(skip)]
    pub tokens: Vec<Option<String>>,
}

#[derive(Clone, Debug, Args, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct AccessRequest {
    /// host, *.host or host:port
    pub site: Pattern,
    /// read or full
    #[arg(long, hide_possible_values = true)]
    pub tier: Tier,
    /// Why, for the person to read
    #[arg(long, value_name = "TEXT")]
    pub reason: Option<String>,
    /// Wait for the answer: exit 0 on a grant, and 3 on a denial or a timeout
    #[arg(long)]
    #[serde(default)]
    pub wait: bool,
}

#[derive(Clone, Debug, Args, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct SessionId {
    /// [default: the current session]
    pub id: Option<String>,
}

#[derive(Clone, Debug, Subcommand, Serialize, Deserialize, JsonSchema, IntoStaticStr)]
#[serde(rename_all = "lowercase", deny_unknown_fields)]
#[strum(serialize_all = "lowercase")]
pub enum SessionCommand {
    /// Start a session limited by the scope flags, and print its id
    New,
    /// Add the scope flags to a session's limits
    Narrow(SessionId),
    /// Show a session's limits
    Show(SessionId),
    /// List sessions
    List,
    /// End a session and close its tabs
    End(SessionId),
}

#[derive(Clone, Debug, Subcommand, Serialize, Deserialize, JsonSchema, IntoStaticStr)]
#[serde(rename_all = "lowercase", deny_unknown_fields)]
#[strum(serialize_all = "lowercase")]
pub enum AgentCommand {
    /// Add an agent limited by the scope flags, and print its token once
    Add {
        name: String,
        /// Let it use eval and cdp
        #[arg(long)]
        scripts: bool,
        /// Let it manage agents, tighten the profile and see every tab
        #[arg(long)]
        admin: bool,
    },
    /// List agents and their limits
    List,
    /// Remove an agent; its token stops working at once
    Remove { name: String },
}
