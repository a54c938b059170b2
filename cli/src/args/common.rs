//! The flags that every command takes.

use std::path::PathBuf;

use clap::Args;
use reins_shared::{
    TabId,
    policy::{Allow, Entry, Scope},
};

#[derive(Debug, Args)]
#[command(next_help_heading = "Common options")]
pub struct Common {
    /// Print the reply, or the error, as JSON
    #[arg(long, global = true)]
    pub json: bool,
    /// The tab to work in
    #[arg(long, global = true, value_name = "ID")]
    pub tab: Option<TabId>,
    /// The browser to work in [env: REINS_BROWSER]
    #[arg(long, global = true, value_name = "ID|NAME")]
    pub browser: Option<String>,
    /// Give up after this many milliseconds [default: 30000]
    #[arg(long, global = true, value_name = "MS", value_parser = clap::value_parser!(u32).range(1..=i64::from(i32::MAX)))]
    pub timeout: Option<u32>,
    /// Skip the report of what an action changed
    #[arg(long, global = true)]
    pub quiet: bool,
    /// Work within this session [env: REINS_SESSION]
    #[arg(long, global = true, value_name = "ID")]
    pub session: Option<String>,
    /// Read your agent's token from this file [else: REINS_TOKEN]
    #[arg(long, global = true, value_name = "PATH")]
    pub token_file: Option<PathBuf>,
    /// Reach the browser through this socket [env: REINS_SOCKET]
    #[arg(long, global = true, value_name = "PATH")]
    pub socket: Option<PathBuf>,
    #[command(flatten)]
    pub scope: ScopeFlags,
}

#[derive(Debug, Args)]
#[command(next_help_heading = "Scope options (repeat them, or separate sites with commas)")]
pub struct ScopeFlags {
    /// Only these sites [env: REINS_ALLOW]
    #[arg(long, global = true, value_name = "SITES", value_delimiter = ',', value_parser = Entry::allowed)]
    pub allow: Vec<Entry>,
    /// Only read these sites [env: REINS_READONLY]
    #[arg(long, global = true, value_name = "SITES", value_delimiter = ',')]
    pub readonly: Vec<Entry>,
    /// Not these sites [env: REINS_DENY]
    #[arg(long, global = true, value_name = "SITES", value_delimiter = ',')]
    pub deny: Vec<Entry>,
    /// Refuse eval and cdp [env: REINS_NO_SCRIPTS]
    #[arg(long, global = true)]
    pub no_scripts: bool,
}

impl ScopeFlags {
    /// The scope that they spell, if it limits anything.
    pub fn to_scope(&self) -> Option<Scope> {
        let scope = Scope {
            allow: Allow::of(self.allow.iter().cloned().collect()).unwrap_or_default(),
            readonly: self.readonly.iter().cloned().collect(),
            deny: self.deny.iter().cloned().collect(),
            scripts: !self.no_scripts,
        };
        (scope != Scope::default()).then_some(scope)
    }
}
