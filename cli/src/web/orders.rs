//! Turns a page's orders into commands, sent with the caller's own credentials.

use reins_shared::{
    command::{Command, PolicyCommand, SessionCommand, SessionId},
    dashboard::Order,
    failure::{Code, Outcome},
    policy::{Pattern, PatternError},
    reply::{Reply, Tightened},
};

use super::browsers::Browsers;
use crate::client::unexpected_reply;

/// Returns what the browser did, in words.
pub fn carry_out(browsers: &Browsers, browser: &str, order: Order) -> Outcome<String> {
    match browsers.send(browser, command(order)?)? {
        Reply::Done { message } => Ok(message),
        Reply::Tightened(tightened) => Ok(describe(&tightened)),
        _ => Err(unexpected_reply()),
    }
}

fn command(order: Order) -> Outcome<Command> {
    let policy = |action| Command::Policy { action: Some(action) };
    Ok(match order {
        Order::DenyRequest { id } => Command::DenyRequest { id },
        Order::Deny { pattern } => policy(PolicyCommand::Deny { patterns: only(&pattern)? }),
        Order::Readonly { pattern } => {
            policy(PolicyCommand::Readonly { patterns: only(&pattern)? })
        }
        Order::LowerDefault { tier } => policy(PolicyCommand::Default { tier }),
        Order::EndSession { id } => {
            Command::Session { action: SessionCommand::End(SessionId { id: Some(id) }) }
        }
        Order::Pause => Command::Pause,
    })
}

fn only(pattern: &str) -> Outcome<Vec<Pattern>> {
    let pattern = pattern.parse().map_err(|why: PatternError| Code::Usage.because(why.to_string()));
    Ok(vec![pattern?])
}

fn describe(Tightened { default, rules, looser }: &Tightened) -> String {
    let stored = match rules.first() {
        Some(rule) => format!("{} is {}", rule.pattern, rule.tier.adjective()),
        None => format!("sites without a rule are {}", default.adjective()),
    };
    match looser.as_slice() {
        [] => stored,
        [rule] => format!("{stored}, but the looser rule for {} still wins", rule.pattern),
        rules => format!("{stored}, but {} looser rules still win", rules.len()),
    }
}
