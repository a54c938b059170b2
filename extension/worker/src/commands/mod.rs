//! Runs each command.

mod aftermath;
mod aim;
mod capture;
mod cdp;
mod download;
mod eval;
mod fields;
mod input;
mod listing;
mod logs;
mod managing;
mod navigation;
mod pointer;
mod snapshot;
mod tab;
mod text;
mod wait;

use std::rc::Rc;

pub use download::on_download_changed;
use futures_util::{FutureExt, future::LocalBoxFuture};
pub use managing::{await_dashboards, protect};
use reins_shared::{
    command::{Command, PolicyCommand},
    failure::{Code, Outcome},
    reply::{Reply, Report},
};
pub use snapshot::Baselines;

use crate::{
    gate::{self, Call, Permit},
    waiting,
};

/// How often a command starts again when its page is replaced before it has done anything.
const MAX_RESTARTS: u32 = 5;

pub async fn run(call: &Rc<Call>) -> Outcome<Reply> {
    // Bad arguments are refused before anything is touched.
    call.command().target().map(|target| target.locator()).transpose()?;
    for restarts in 0..MAX_RESTARTS {
        match dispatch(call).await {
            Err(failure) if failure.code == Code::PageChanged && !call.has_acted() => {
                waiting::sleep(restarts * 20).await;
            }
            outcome => return outcome,
        }
    }
    dispatch(call).await
}

fn dispatch(call: &Rc<Call>) -> LocalBoxFuture<'_, Outcome<Reply>> {
    /// Passes the gate, then runs the command with its permit.
    fn gated<'a, T: Into<Reply>>(
        call: &'a Rc<Call>,
        command: impl AsyncFnOnce(&Permit) -> Outcome<T> + 'a,
    ) -> LocalBoxFuture<'a, Outcome<Reply>> {
        async move { command(&gate::enter(call).await?).await.map(Into::into) }.boxed_local()
    }

    match call.command() {
        Command::Tabs => listing::tabs(call).boxed_local(),
        Command::Open(open) => navigation::open(call, open).map(reported).boxed_local(),
        Command::Nav(nav) => navigation::nav(call, &nav.url).map(reported).boxed_local(),
        Command::Close => gated(call, tab::close),
        Command::Focus => gated(call, tab::focus),
        Command::Snapshot(args) => gated(call, async |page| snapshot::snapshot(page, args).await),
        Command::Text(args) => gated(call, async |page| text::text(page, args).await),
        Command::Screenshot(args) => {
            gated(call, async |page| capture::screenshot(page, args).await)
        }
        Command::Pdf(_) => gated(call, capture::pdf),
        Command::Console(args) => gated(call, async |page| logs::console(page, args).await),
        Command::Network(args) => gated(call, async |page| logs::network(page, args).await),
        Command::Wait(args) => gated(call, async |page| wait::wait(page, args).await),
        Command::Click(args) => gated(call, async |page| pointer::click(page, args).await),
        Command::Check(target) => {
            gated(call, async |page| pointer::check(page, target, true).await)
        }
        Command::Uncheck(target) => {
            gated(call, async |page| pointer::check(page, target, false).await)
        }
        Command::Hover(target) => gated(call, async |page| pointer::hover(page, target).await),
        Command::Drag(args) => gated(call, async |page| pointer::drag(page, args).await),
        Command::Download(target) => {
            gated(call, async |page| download::download(page, target).await)
        }
        Command::Type(args) => gated(call, async |page| fields::type_text(page, args).await),
        Command::Press(args) => gated(call, async |page| fields::press(page, args).await),
        Command::Fill(args) => gated(call, async |page| fields::fill(page, args).await),
        Command::Select(args) => gated(call, async |page| fields::select(page, args).await),
        Command::Upload(args) => gated(call, async |page| fields::upload(page, args).await),
        Command::Scroll(args) => gated(call, async |page| fields::scroll(page, args).await),
        Command::Dialog(args) => gated(call, async |page| tab::dialog(page, args).await),
        Command::Resize(args) => gated(call, async |page| tab::resize(page, args).await),
        Command::Eval(args) => gated(call, async |page| eval::eval(page, args).await),
        Command::Cdp(args) => gated(call, async |page| cdp::cdp(page, args).await),
        Command::Policy { action: None } => listing::policy(call).boxed_local(),
        Command::Policy { action: Some(PolicyCommand::Explain { url }) } => {
            listing::explain(call, url).boxed_local()
        }
        Command::Policy { action: Some(PolicyCommand::Narrow) } => {
            managing::narrow_tab(call).boxed_local()
        }
        Command::Request(args) => managing::request(call, args).boxed_local(),
        Command::Requests => async { listing::requests(call) }.boxed_local(),
        Command::Whoami | Command::Identify => async { listing::whoami(call) }.boxed_local(),
        Command::Overview { after, focused } => {
            listing::overview(call, *after, *focused).boxed_local()
        }
        Command::Kill => managing::kill().boxed_local(),
        Command::Protect { port } => protect(call.connection.clone(), *port).boxed_local(),
        Command::Policy { .. }
        | Command::Session { .. }
        | Command::Agent { .. }
        | Command::Pause
        | Command::DenyRequest { .. } => managing::change(call).boxed_local(),
    }
}

fn reported(outcome: Outcome<Report>) -> Outcome<Reply> {
    outcome.map(Into::into)
}
