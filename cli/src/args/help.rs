//! Help grouped by task, with an example for each command.

use std::{ffi::OsString, fmt::Write};

use clap::{CommandFactory, builder::StyledStr};
use reins_shared::command::Command;

use super::{Action, Invocation};

/// Each heading, and under it the examples. An example starts with its command's words.
const TASKS: &[(&str, &[&str])] = &[
    ("Tabs", &["tabs", "open example.com/pricing", "nav back", "close --tab 42", "focus --tab 42"]),
    (
        "Read a page",
        &[
            "snapshot --find 'Add to basket'",
            "text --selector main --markdown",
            "screenshot --full --out page.png",
            "pdf --out invoice.pdf",
            "console --level error",
            "network --url /api/",
            "wait --text 'Order placed'",
        ],
    ),
    (
        "Act on a page",
        &[
            "click --ref e5",
            "type --label Search --text 'blue socks' --enter",
            "fill --label Email --value me@example.com",
            "select --label Country --value Kenya",
            "check --label 'Remember me'",
            "uncheck --ref e7",
            "press --key Control+a",
            "hover --role button --name Account",
            "drag --ref e3 --to-ref e9",
            "scroll --by 0,600",
            "upload --label Photo --file cat.jpg",
            "download --role link --name Export",
            "dialog --accept",
            "resize --width 390 --height 844",
            "eval document.title",
            "cdp Page.getLayoutMetrics",
            "batch < steps.txt",
        ],
    ),
    (
        "Limits",
        &[
            "policy",
            "policy deny '*.mybank.com'",
            "policy readonly mail.example.com",
            "policy default read",
            "policy allow example.com",
            "policy explain https://mybank.com/login",
            "policy narrow --tab 42 --readonly '*'",
            "policy apply policy.json --dry-run",
            "request shop.example.com --tier full --reason 'to place the order' --wait",
            "requests",
            "session new --allow localhost:3000",
            "session narrow --no-scripts",
            "session show",
            "session list",
            "session end",
            "agent add researcher --readonly '*'",
            "agent list",
            "agent remove researcher",
            "whoami",
            "config",
            "pause",
        ],
    ),
    ("Watch", &["audit --last 20 --denied", "web --open", "status", "browsers", "logs"]),
    (
        "Set up",
        &[
            "install",
            "uninstall",
            "launch --headless",
            "doctor",
            "kill",
            "mcp --files ./exchange",
            "skill",
            "skill install",
            "completions zsh",
            "man ~/.local/share/man/man1",
        ],
    ),
];

fn examples() -> impl Iterator<Item = &'static str> {
    TASKS.iter().flat_map(|(_, examples)| examples.iter().copied())
}

fn parse_example(example: &str) -> Option<Invocation> {
    let words = shlex::split(example)?.into_iter().take_while(|word| word != "<");
    super::parse(&words.map(OsString::from).collect::<Vec<_>>()).ok()
}

/// One value of each command that goes to the browser.
pub fn example_commands() -> impl Iterator<Item = Command> {
    examples().filter_map(|example| match parse_example(example)?.action {
        Action::Remote(command) => Some(command),
        Action::Local(_) => None,
    })
}

/// Every command, fully built and with its help. This is too slow for an ordinary run.
pub fn tree() -> clap::Command {
    let mut tree = Invocation::command();
    tree.build();
    let template = overview(&tree);
    tree.help_template(template).mut_subcommands(|command| with_examples(command, ""))
}

fn with_examples(command: clap::Command, parents: &str) -> clap::Command {
    let words = format!("{parents}{} ", command.get_name());
    let own = examples().filter(|example| format!("{example} ").starts_with(&words));
    let lines: Vec<_> = own.map(|example| format!("  reins {example}")).collect();
    let header = *command.get_styles().get_header();
    let command = command.mut_subcommands(|inner| with_examples(inner, &words));
    let heading = match lines.len() {
        0 => return command,
        1 => "Example",
        _ => "Examples",
    };
    command.after_help(format!("{header}{heading}:{header:#}\n{}", lines.join("\n")))
}

fn overview(tree: &clap::Command) -> StyledStr {
    let (header, literal) = (tree.get_styles().get_header(), tree.get_styles().get_literal());
    let mut text = String::from("{about}\n\n{usage-heading} {usage}\n\n");
    for (heading, examples) in TASKS {
        let mut names: Vec<_> = examples.iter().filter_map(|e| e.split(' ').next()).collect();
        names.dedup();
        writeln!(text, "{header}{heading}:{header:#}").ok();
        for command in names.into_iter().filter_map(|name| tree.find_subcommand(name)) {
            let about = command.get_about().map(ToString::to_string).unwrap_or_default();
            writeln!(text, "  {literal}{:12}{literal:#} {about}", command.get_name()).ok();
        }
        text.push('\n');
    }
    text.push_str(
        "`reins COMMAND --help` shows a command's flags, the common ones and an example.",
    );
    text.into()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_example_parses() {
        assert_eq!(examples().filter(|e| parse_example(e).is_none()).collect::<Vec<_>>(), [""; 0]);
    }

    #[test]
    fn every_command_has_an_example() {
        fn check(parent: &clap::Command) {
            for command in parent.get_subcommands().filter(|command| command.get_name() != "help") {
                assert!(command.get_after_help().is_some(), "{command} needs one in TASKS");
                check(command);
            }
        }
        check(&tree());
    }
}
