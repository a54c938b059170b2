//! Carries a command to the browsers that it is meant for.

use reins_shared::{
    command::Command,
    failure::{Failure, Outcome},
    reply::Reply,
};

use crate::{
    capture::Destination,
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
    output::print(&Line::default().perform_and_save(command, context, &Disk::Whole)?, context.json)
}

/// Connections that are made when a command first needs them, and kept for those that follow.
#[derive(Default)]
pub struct Line(Vec<Connection>);

impl Line {
    /// Performs a command with the files that it reads and writes.
    pub fn perform_and_save(
        &mut self,
        mut command: Command,
        context: &Context,
        disk: &Disk,
    ) -> Outcome<Reply> {
        let destination = Destination::take(&mut command, disk)?;
        input::read_files(&mut command, disk)?;
        let reply = self.perform(command, context)?;
        match destination {
            Some(destination) => destination.save(reply),
            None => Ok(reply),
        }
    }

    pub fn perform(&mut self, command: Command, context: &Context) -> Outcome<Reply> {
        command.target().map(|target| target.locator()).transpose()?;
        let request = context.request(command);
        match request.command {
            Command::Tabs => {
                let lists = self.ask_each(context, |browser| match browser.send(&request)? {
                    Reply::Tabs { tabs } => Ok(tabs),
                    _ => Err(client::unexpected_reply()),
                })?;
                Ok(Reply::Tabs { tabs: those_that_came(lists)?.into_iter().flatten().collect() })
            }
            Command::Pause => all_obeyed(self.ask_each(context, |browser| browser.send(&request))?),
            Command::Kill => all_obeyed(self.ask_each(context, |browser| {
                let reply = browser.send(&request)?;
                browser.await_restart(context).map(|()| reply)
            })?),
            _ => match self.browsers(context)? {
                [only] => only.send(&request),
                several => Err(client::ambiguous(several, context)),
            },
        }
    }

    fn browsers(&mut self, context: &Context) -> Outcome<&mut [Connection]> {
        if self.0.is_empty() {
            self.0 = client::connect_all(context)?;
        }
        Ok(&mut self.0)
    }

    /// Asks every browser, even after one has failed. With several, a failure names its browser.
    pub fn ask_each<T>(
        &mut self,
        context: &Context,
        mut ask: impl FnMut(&mut Connection) -> Outcome<T>,
    ) -> Outcome<Vec<Outcome<T>>> {
        let browsers = self.browsers(context)?;
        let several = browsers.len() > 1;
        let answers = browsers.iter_mut().map(|browser| match ask(browser) {
            Err(failure) if several => {
                Err(Failure { message: format!("browser {}: {failure}", browser.id()), ..failure })
            }
            answer => answer,
        });
        Ok(answers.collect())
    }
}

/// The answers that came, with a warning for each that did not. Fails only if none came.
pub fn those_that_came<T>(answers: Vec<Outcome<T>>) -> Outcome<Vec<T>> {
    if answers.iter().all(Result::is_err) {
        return answers.into_iter().collect();
    }
    let warn = |failure: Failure| output::warn(&failure.message);
    Ok(answers.into_iter().filter_map(|answer| answer.map_err(warn).ok()).collect())
}

fn all_obeyed(answers: Vec<Outcome<Reply>>) -> Outcome<Reply> {
    let mut replies = answers.into_iter().collect::<Outcome<Vec<_>>>()?;
    match (replies.len(), replies.pop()) {
        (1, Some(reply)) => Ok(reply),
        (count, Some(Reply::Done { message })) => {
            Ok(Reply::done(format!("{count} browsers: {message}")))
        }
        _ => Err(client::unexpected_reply()),
    }
}
