//! Carries out one tool call.

use std::num::NonZeroU32;

use reins_shared::{
    command::Command,
    failure::{Code, Outcome},
    reply::Reply,
    text::one_line,
};
use rmcp::model::{CallToolResult, ContentBlock, JsonObject};
use serde::de::DeserializeOwned;

use super::tools::{self, Offer, Work};
use crate::{batch, context::Context, disk::Disk, perform::Line, render};

pub struct Caller {
    pub context: Context,
    pub disk: Disk,
}

impl Caller {
    /// A failure is a tool error, after whatever the steps before it gave.
    pub fn call(&self, offer: &Offer, arguments: JsonObject) -> CallToolResult {
        let mut content = Vec::new();
        match self.work(offer, arguments, &mut content) {
            Ok(()) => CallToolResult::success(content),
            Err(failure) => {
                content.push(ContentBlock::text(one_line(&failure.message)));
                CallToolResult::error(content)
            }
        }
    }

    fn work(
        &self,
        offer: &Offer,
        mut arguments: JsonObject,
        content: &mut Vec<ContentBlock>,
    ) -> Outcome<()> {
        arguments.retain(|_, value| !value.is_null());
        let context = self.context_for(&mut arguments)?;
        // A connection for each call costs little, and outlives no restart of the host.
        let mut line = Line::default();
        let mut perform = |command: Command, context: &Context| {
            let reply = match &command {
                Command::Screenshot(screenshot) if screenshot.out.is_none() => {
                    line.perform(command, context)?
                }
                _ => line.perform_and_save(command, context, &self.disk)?,
            };
            content.extend(blocks(&reply)?);
            Ok(reply)
        };
        match offer.work(arguments)? {
            Work::One(command) => perform(command, &context).map(drop),
            Work::Batch(script) => {
                batch::run_steps(batch::parse(&script, &context, tools::admit)?, &context, perform)
            }
        }
    }

    /// Takes the arguments that every tool has. None of them can change the token, session or scope.
    fn context_for(&self, arguments: &mut JsonObject) -> Outcome<Context> {
        let mut context = self.context.clone();
        context.tab = take(arguments, "tab")?.or(context.tab);
        context.timeout =
            take::<NonZeroU32>(arguments, "timeout")?.map(u32::from).or(context.timeout);
        context.quiet = take(arguments, "quiet")?.unwrap_or(context.quiet);
        match (&context.browser, take::<String>(arguments, "browser")?) {
            (Some(fixed), Some(asked)) if *fixed != asked => {
                let why = format!("this server works in browser {fixed} only — leave browser out");
                return Err(Code::Usage.because(why));
            }
            (_, asked) => context.browser = context.browser.take().or(asked),
        }
        Ok(context)
    }
}

fn take<T: DeserializeOwned>(arguments: &mut JsonObject, key: &str) -> Outcome<Option<T>> {
    let value = arguments.remove(key).map(serde_json::from_value).transpose();
    value.map_err(|error| Code::Usage.because(format!("{key}: {error} — correct it")))
}

/// The reply as the command line words it. Notes get a block of their own, apart from page text.
fn blocks(reply: &Reply) -> Outcome<Vec<ContentBlock>> {
    let mut words = Vec::new();
    render::reply(&mut words, reply).map_err(|error| Code::Internal.because(error.to_string()))?;
    let mut blocks = Vec::new();
    if let Reply::Capture { mime, base64, .. } = reply {
        blocks.push(ContentBlock::image(base64, mime));
    }
    if !words.is_empty() {
        blocks.push(ContentBlock::text(String::from_utf8_lossy(&words).trim_end_matches('\n')));
    }
    let note = |aside: String| ContentBlock::text(format!("note: {}", one_line(&aside)));
    blocks.extend(render::asides(reply).into_iter().map(note));
    Ok(blocks)
}
