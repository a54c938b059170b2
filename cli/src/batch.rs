//! `reins batch`: many commands over one connection.

use std::ffi::OsString;

use reins_shared::{
    TabId,
    command::{Command, PolicyCommand},
    failure::{Code, Failure, Outcome, within_limit},
    reply::Reply,
};

use crate::{
    args::{self, Action, Common, Invocation},
    context::Context,
    disk::Disk,
    input, output,
    perform::Line,
};

const MAX_STEPS: usize = 10_000;

pub struct Step {
    position: Position,
    pub command: Command,
    flags: Common,
}

/// Both count from 1. They differ after a blank line or a comment.
#[derive(Clone, Copy)]
struct Position {
    step: usize,
    line: usize,
}

impl Position {
    fn blame(self, what: &str, mut failure: Failure) -> Failure {
        let Self { step, line } = self;
        let line = if line == step { String::new() } else { format!(" (line {line})") };
        failure.message = format!("step {step}{line} {what}: {}", failure.message);
        failure.detail.step = Some(step);
        failure
    }
}

pub fn run(context: &Context) -> Outcome<()> {
    let steps = parse(&input::stdin()?, context, |_| Ok(()))?;
    let mut line = Line::default();
    run_steps(steps, context, |command, context| {
        let reply = line.perform_and_save(command, context, &Disk::Whole)?;
        output::print(&reply, context.json).map(|()| reply)
    })
}

/// Reads every line before any runs. `admit` may refuse a command.
pub fn parse(
    script: &str,
    outer: &Context,
    admit: fn(&Command) -> Outcome<()>,
) -> Outcome<Vec<Step>> {
    let lines = (1..).zip(script.lines().map(str::trim));
    let lines: Vec<_> =
        lines.filter(|(_, text)| !text.is_empty() && !text.starts_with('#')).collect();
    within_limit(lines.len(), MAX_STEPS, "steps in a batch")?;
    if lines.is_empty() {
        return Err(Code::Usage.because("the batch is empty — give it one command per line"));
    }
    let steps = (1..).zip(lines).map(|(step, (line, text))| {
        let position = Position { step, line };
        parse_step(text, outer)
            .and_then(|(command, flags)| {
                admit(&command).map(|()| Step { position, command, flags })
            })
            .map_err(|failure| position.blame("is not valid, so nothing ran", failure))
    });
    steps.collect()
}

/// As a shell would, except that `#save` is a selector: only a `#` on its own starts a comment.
fn split(line: &str) -> Option<Vec<String>> {
    const STAND_IN: &str = "\0";
    let is_in_a_word = |piece: &str| piece.contains('#') && piece.trim_end() != "#";
    let hide =
        |piece: &str| if is_in_a_word(piece) { piece.replace('#', STAND_IN) } else { piece.into() };
    let words = shlex::split(&line.split_inclusive([' ', '\t']).map(hide).collect::<String>())?;
    Some(words.iter().map(|word| word.replace(STAND_IN, "#")).collect())
}

fn parse_step(text: &str, outer: &Context) -> Outcome<(Command, Common)> {
    let refuse = |why: &str| Code::Usage.because(why);
    let words = split(text).ok_or_else(|| {
        refuse("a quote or backslash is left open — keep each command on one line")
    })?;
    let skipped = usize::from(words.first().is_some_and(|word| word == "reins"));
    let words: Vec<_> = words.into_iter().skip(skipped).map(OsString::from).collect();
    let Invocation { action, common } =
        args::parse(&words).map_err(|error| args::usage(error, &words))?;
    let Action::Remote(mut command) = action else {
        return Err(refuse("that command cannot be a step — run it on its own"));
    };
    command.target().map(|target| target.locator()).transpose()?;
    if input::dash(&mut command).is_some() {
        return Err(refuse(
            "standard input holds the batch, so - cannot read it — write the value",
        ));
    }
    if common.token_file.is_some() || common.socket.is_some() || common.browser.is_some() {
        return Err(refuse(
            "--token-file, --socket and --browser are for the whole batch — move them",
        ));
    }
    match (&outer.credentials.session, &common.session) {
        (Some(outer), Some(own)) if outer != own => {
            Err(refuse("a step cannot leave the batch's session — drop its --session"))
        }
        _ => Ok((command, common)),
    }
}

/// Runs steps until one fails.
pub fn run_steps(
    steps: Vec<Step>,
    outer: &Context,
    mut perform: impl FnMut(Command, &Context) -> Outcome<Reply>,
) -> Outcome<()> {
    let mut opened = None;
    for step in steps {
        let context = step.context(outer, opened);
        let (opens, name) = (matches!(step.command, Command::Open(_)), step.command.name());
        match perform(step.command, &context) {
            Ok(Reply::Report(report)) if opens => opened = Some(report.tab_id),
            Ok(_) => {}
            Err(failure) => {
                return Err(step.position.blame(&format!("failed, at {name}"), failure));
            }
        }
    }
    Ok(())
}

impl Step {
    /// The batch's context, narrowed by this step's own flags.
    fn context(&self, outer: &Context, opened: Option<TabId>) -> Context {
        let Self { command, flags, position } = self;
        let mut context = outer.clone();
        context.tab = match command {
            Command::Open(_) => flags.tab,
            // A ref knows its own tab.
            _ if command.anchor().is_some() => flags.tab.or(outer.tab.filter(|_| opened.is_none())),
            Command::Policy { action: Some(PolicyCommand::Narrow) } => {
                flags.tab.or(opened).or(outer.tab)
            }
            _ => flags.tab.or(opened.filter(|_| command.tier().is_some())).or(outer.tab),
        };
        context.timeout = flags.timeout.into_iter().chain(outer.timeout).min();
        context.json |= flags.json;
        context.quiet |= flags.quiet;
        let credentials = &mut context.credentials;
        credentials.session = credentials.session.take().or(flags.session.clone());
        let origin = || format!("step {}", position.step);
        credentials.scopes.extend(flags.scope.to_scope().map(|scope| (origin(), scope.into())));
        context
    }
}
