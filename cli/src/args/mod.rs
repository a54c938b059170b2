//! From the words of a command line to an [`Invocation`].

mod common;
pub mod help;

use std::{ffi::OsString, path::PathBuf};

use clap::{
    CommandFactory, FromArgMatches, Parser, Subcommand,
    error::{ContextKind, ContextValue, ErrorKind},
};
pub use common::{Common, ScopeFlags};
use reins_shared::{
    command::Command,
    failure::{Code, Failure, Outcome},
    text::{one_line, shortened},
};

use crate::output;

/// Lets coding agents work in your signed-in browser, within limits that you set site by site
#[derive(Debug, Parser)]
#[command(name = "reins", version, no_binary_name = true, bin_name = "reins")]
pub struct Invocation {
    #[command(subcommand)]
    pub action: Action,
    #[command(flatten)]
    pub common: Common,
}

#[derive(Debug, Subcommand)]
pub enum Action {
    #[command(flatten)]
    Remote(Command),
    #[command(flatten)]
    Local(Local),
}

// The commands that this binary carries out itself. Each also takes the flags of `Common`.
#[derive(Debug, Subcommand)]
#[command(defer = true)]
pub enum Local {
    /// Run commands from standard input, one per line, until one fails
    Batch,
    /// Serve the commands as MCP tools, on standard input and output
    Mcp(crate::mcp::Mcp),
    /// Print the skill that teaches an agent to use reins
    Skill {
        #[command(subcommand)]
        action: Option<crate::manuals::SkillCommand>,
    },
    /// Print a shell's completion script
    Completions { shell: clap_complete::Shell },
    /// Write the man pages into a folder
    Man { dir: PathBuf },
    /// Show what agents did, and what was refused
    Audit(crate::audit::Audit),
    /// Register the host with your browsers, and unpack the extension
    #[command(alias = "extension")]
    Install(crate::setup::ProfileFlag),
    /// Remove what install wrote
    Uninstall(crate::setup::ProfileFlag),
    /// Start a separate browser profile with reins loaded
    Launch(crate::setup::launch::Launch),
    /// Check the installation and each connection
    Doctor,
    /// Show the host's log
    Logs,
    /// Show each connected browser, and who you are to it
    Status,
    /// List the connected browsers
    Browsers,
    /// Serve a dashboard of requests, agents, activity and rules
    Web(crate::web::Web),
    /// Show each setting, and where it comes from
    Config,
}

/// Parses the words after `reins`.
pub fn parse(words: &[OsString]) -> Result<Invocation, clap::Error> {
    let whole = Invocation::command();
    let moved = command_first(&whole, words);
    let mut matches = match moved.first().and_then(|word| whole.find_subcommand(word)) {
        // Clap copies the common flags into every subcommand, so it is shown only the one named.
        Some(named) => clap::Command::new("reins")
            .bin_name("reins")
            .no_binary_name(true)
            .args(whole.get_arguments())
            .subcommand(named.clone())
            .try_get_matches_from(moved)?,
        None => whole.try_get_matches_from(words)?,
    };
    Invocation::from_arg_matches_mut(&mut matches)
}

/// Moves the command's words in front of any common flags. Clap keeps a global flag's values from
/// one level only, so `--deny a policy --deny b explain` would otherwise lose a limit.
fn command_first<'a>(whole: &clap::Command, words: &'a [OsString]) -> Vec<&'a OsString> {
    const MAX_COMMAND_WORDS: usize = 2;
    let (mut command, mut flags) = (Vec::new(), Vec::new());
    let mut rest = words.iter().peekable();
    while command.len() < MAX_COMMAND_WORDS
        && let Some(word) = rest.peek().map(|word| word.to_string_lossy())
    {
        if !word.starts_with('-') {
            command.extend(rest.next());
            continue;
        }
        let name = word.strip_prefix("--").and_then(|flag| flag.split('=').next());
        let is_named = |flag: &&clap::Arg| name.is_some() && flag.get_long() == name;
        let Some(flag) = whole.get_arguments().find(is_named) else { break };
        let value_follows = flag.get_action().takes_values() && !word.contains('=');
        flags.extend(rest.by_ref().take(1 + usize::from(value_follows)));
    }
    command.into_iter().chain(flags).chain(rest).collect()
}

/// Prints the help or the version, if that is what stopped the parser.
pub fn help_or_failure(error: clap::Error, words: &[OsString]) -> Outcome<()> {
    let printed = match error.kind() {
        _ if words.is_empty() => help::tree().print_help(),
        ErrorKind::DisplayHelp => {
            help::tree().try_get_matches_from(words).err().unwrap_or(error).print()
        }
        ErrorKind::DisplayVersion => error.print(),
        _ => return Err(usage(error, words)),
    };
    output::unless_closed(printed).map(drop)
}

/// Clap's complaint on one line, with its suggestion or else a pointer to the help.
pub fn usage(mut error: clap::Error, words: &[OsString]) -> Failure {
    let whole = Invocation::command();
    let named = command_first(&whole, words).first().and_then(|word| whole.find_subcommand(word));
    let command = named.map(|named| format!("{named} ")).unwrap_or_default();
    // Clap repeats a bad word as it is, however long and on however many lines.
    for kind in [ContextKind::InvalidValue, ContextKind::InvalidArg, ContextKind::InvalidSubcommand]
    {
        if let Some(ContextValue::String(word)) = error.get(kind) {
            error.insert(kind, ContextValue::String(one_line(&shortened(word, 80)).into_owned()));
        }
    }
    let rendered = error.render().to_string();
    let cause = match error.kind() {
        ErrorKind::DisplayHelpOnMissingArgumentOrSubcommand | ErrorKind::MissingSubcommand => {
            "a command is needed".into()
        }
        ErrorKind::DisplayHelp | ErrorKind::DisplayVersion => "help is not a command".into(),
        _ => {
            let paragraph = rendered.split("\n\n").next().unwrap_or_default();
            let lines = paragraph.trim_start_matches("error: ").lines().map(str::trim);
            lines.collect::<Vec<_>>().join(" ")
        }
    };
    let suggestion =
        [ContextKind::SuggestedSubcommand, ContextKind::SuggestedArg, ContextKind::SuggestedValue]
            .into_iter()
            .find_map(|kind| Some(error.get(kind)?.to_string()).filter(|text| !text.is_empty()));
    Code::Usage.because(match suggestion {
        Some(similar) => format!("{cause} — did you mean {}?", similar.replace(", ", " or ")),
        None if cause.contains(" — ") => cause,
        None => format!("{cause} — see `reins {command}--help`"),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parsed(line: &str) -> Outcome<Invocation> {
        let words: Vec<_> = line.split(' ').map(OsString::from).collect();
        parse(&words).map_err(|error| usage(error, &words))
    }

    #[test]
    fn the_whole_tree_is_sound() {
        Invocation::command().debug_assert();
    }

    #[test]
    fn no_scope_flag_is_lost_wherever_it_stands() {
        let line = "--deny a.com policy --json --deny=b.com explain x.com --deny c.com,d.com";
        let scope = parsed(line).unwrap().common.scope.to_scope().unwrap();
        assert_eq!(scope.to_string(), "allow *; deny a.com, b.com, c.com, d.com; scripts on");
    }

    #[test]
    fn a_value_that_looks_like_a_common_flag_stays_a_value() {
        let invocation = parsed("--tab 4 type --text --json").unwrap();
        assert!(!invocation.common.json);
        assert!(
            matches!(invocation.action, Action::Remote(Command::Type(t)) if t.text == "--json")
        );
    }

    #[test]
    fn complaints_are_one_line_with_a_next_step() {
        let complaint = |line| parsed(line).unwrap_err().message;
        assert_eq!(complaint("clik"), "unrecognized subcommand 'clik' — did you mean click?");
        assert_eq!(
            complaint("fill --ref e1"),
            "the following required arguments were not provided: --value <VALUE> — see `reins fill --help`"
        );
        assert_eq!(complaint("session"), "a command is needed — see `reins session --help`");
    }
}
