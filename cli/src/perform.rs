//! Carries a command to the browsers that it is meant for.

use reins_shared::{
    command::Command,
    failure::{Failure, Outcome},
    reply::Reply,
    wire::Request,
};

use crate::{
    capture,
    client::{self, Connection},
    context::Context,
    disk::Disk,
    input, output,
};

/// One command from the command line.
pub fn run(mut command: Command, context: &Context) -> Outcome<()> {
    if let Some(value) = input::dash(&mut command) {
        *value = input::stdin()?;
    }
    output::print(&Line::default().perform_and_save(command, context)?, context.json)
}

/// A connection that is made when a command first needs it, and kept for those that follow.
#[derive(Default)]
pub struct Line(Option<Connection>);

impl Line {
    pub fn perform_and_save(&mut self, mut command: Command, context: &Context) -> Outcome<Reply> {
        let out = capture::take_destination(&mut command);
        input::read_files(&mut command, &Disk::Whole)?;
        capture::save(self.perform(command, context)?, out.as_deref(), &Disk::Whole)
    }

    pub fn perform(&mut self, command: Command, context: &Context) -> Outcome<Reply> {
        command.target().map(|target| target.locator()).transpose()?;
        let request = context.request(command);
        match request.command {
            Command::Tabs => list_tabs(&request, context),
            Command::Pause => on_each(context, |browser| browser.send(&request)),
            Command::Kill => {
                self.0 = None;
                on_each(context, |browser| {
                    let reply = browser.send(&request)?;
                    browser.await_restart(context).map(|()| reply)
                })
            }
            _ => match &mut self.0 {
                Some(connection) => connection.send(&request),
                unmade => unmade.insert(client::connect(context)?).send(&request),
            },
        }
    }
}

/// Asks every browser, even after one has failed. With several, a failure names its browser.
pub fn ask_each<T>(
    context: &Context,
    mut ask: impl FnMut(&mut Connection) -> Outcome<T>,
) -> Outcome<Vec<Outcome<T>>> {
    let mut browsers = client::connect_all(context)?;
    let several = browsers.len() > 1;
    let answers = browsers.iter_mut().map(|browser| match ask(browser) {
        Err(failure) if several => {
            Err(Failure { message: format!("browser {}: {failure}", browser.id()), ..failure })
        }
        answer => answer,
    });
    Ok(answers.collect())
}

/// The answers that came, with a warning for each that did not. Fails only if none came.
pub fn those_that_came<T>(answers: Vec<Outcome<T>>) -> Outcome<Vec<T>> {
    if answers.iter().all(Result::is_err) {
        return answers.into_iter().collect();
    }
    let warn = |failure: Failure| output::warn(&failure.message);
    Ok(answers.into_iter().filter_map(|answer| answer.map_err(warn).ok()).collect())
}

fn list_tabs(request: &Request, context: &Context) -> Outcome<Reply> {
    let lists = ask_each(context, |browser| match browser.send(request)? {
        Reply::Tabs { tabs } => Ok(tabs),
        _ => Err(client::unexpected_reply()),
    })?;
    Ok(Reply::Tabs { tabs: those_that_came(lists)?.into_iter().flatten().collect() })
}

/// Succeeds only if every browser obeyed.
fn on_each(
    context: &Context,
    ask: impl FnMut(&mut Connection) -> Outcome<Reply>,
) -> Outcome<Reply> {
    let mut replies = ask_each(context, ask)?.into_iter().collect::<Outcome<Vec<_>>>()?;
    match (replies.len(), replies.pop()) {
        (1, Some(reply)) => Ok(reply),
        (count, Some(Reply::Done { message })) => {
            Ok(Reply::done(format!("{count} browsers: {message}")))
        }
        _ => Err(client::unexpected_reply()),
    }
}
