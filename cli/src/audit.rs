//! `reins audit`.

use std::{
    io::{self, Write},
    thread,
    time::Duration,
};

use clap::Args;
use jiff::{Span, Timestamp, ZonedDateTime, civil::DateTime, tz::TimeZone};
use reins_host::{
    Home,
    audit::{Filter, Reader, Viewer},
};
use reins_shared::{
    Millis,
    audit::Entry,
    failure::{Code, Outcome},
    policy::Pattern,
    text::one_line,
};
use serde::Serialize;

use crate::{client, context::Context, output};

const DEFAULT_LAST: usize = 50;
const FOLLOW_INTERVAL: Duration = Duration::from_millis(200);

#[derive(Debug, Args)]
pub struct Audit {
    /// Only the newest N entries [default: 50, or all with --since]
    #[arg(long, value_name = "N")]
    last: Option<usize>,
    /// Only refusals
    #[arg(long)]
    denied: bool,
    /// Go on printing entries as they are added
    #[arg(long)]
    follow: bool,
    /// Only this agent's entries; --session picks one session's
    #[arg(long, value_name = "NAME")]
    agent: Option<String>,
    /// Only entries about this host or *.host
    #[arg(long, value_name = "PATTERN")]
    host: Option<Pattern>,
    /// From this time: Unix milliseconds, a date and time, or an age such as 15m
    #[arg(long, value_name = "TIME", value_parser = parse_time)]
    since: Option<Millis>,
    /// Up to this time
    #[arg(long, value_name = "TIME", value_parser = parse_time)]
    until: Option<Millis>,
}

fn parse_time(text: &str) -> Result<Millis, &'static str> {
    let local = || text.parse::<DateTime>().ok()?.to_zoned_datetime(TimeZone::system()).ok();
    let ago = || ZonedDateTime::now().checked_sub(text.parse::<Span>().ok()?.abs()).ok();
    let moment = || text.parse::<Timestamp>().ok().or_else(|| Some(local().or_else(ago)?.into()));
    text.parse()
        .ok()
        .or_else(|| moment()?.as_millisecond().try_into().ok())
        .ok_or("not a time — give Unix milliseconds, 2026-03-01, 2026-03-01T14:30 or 15m")
}

/// `session` is the flag's value. Here it picks entries, so it may name a session that has ended.
pub fn run(audit: Audit, session: Option<String>, mut context: Context) -> Outcome<()> {
    let Audit { last, denied, follow, agent, host, since, until } = audit;
    if context.socket.is_some() {
        return Err(Code::Usage.because(
            "the audit log is not served over a forwarded socket — read it on the browser's machine",
        ));
    }
    context.credentials.session.take_if(|_| session.is_some());
    let filter = Filter { denied, agent, session, host, since, until };
    let mut reader = Reader::new(&Home::locate()?);
    let mut read = |last, viewer: &Viewer| {
        let found = reader.read(last, |entry| viewer.may_see(entry) && filter.accepts(entry))?;
        found.warnings.iter().for_each(|warning| output::warn(warning));
        Ok(found.entries)
    };
    let zone = TimeZone::system();
    let last = last.unwrap_or(if since.is_some() { usize::MAX } else { DEFAULT_LAST });
    let mut viewer = viewer_for(&context)?;
    let mut entries = read(last, &viewer)?;
    if !follow {
        #[derive(Serialize)]
        struct Listing<'a> {
            entries: &'a [Entry],
        }
        return output::emit(context.json, &Listing { entries: &entries }, |out| {
            entries.iter().try_for_each(|entry| write_line(out, entry, &zone))
        });
    }
    while output::write(|out| {
        entries.iter().try_for_each(|entry| match context.json {
            true => output::json_line(out, entry),
            false => write_line(out, entry, &zone),
        })
    })? {
        thread::sleep(FOLLOW_INTERVAL);
        // A token may be revoked meanwhile. A browser that is restarting changes nothing.
        match viewer_for(&context) {
            Err(failure) if failure.code == Code::Unauthorized => return Err(failure),
            asked => viewer = asked.unwrap_or(viewer),
        }
        entries = read(usize::MAX, &viewer)?;
    }
    Ok(())
}

fn viewer_for(context: &Context) -> Outcome<Viewer> {
    let browsers = match client::connect_all(context) {
        Err(failure) if failure.code == Code::NoBrowser && context.browser.is_none() => Vec::new(),
        connected => connected?,
    };
    let identities = browsers.into_iter().map(|mut browser| browser.identify(context));
    let viewer =
        Viewer::new(identities.collect::<Outcome<_>>()?, context.credentials.token.as_deref())?;
    Ok(if context.browser.is_some() { viewer.connected_only() } else { viewer })
}

fn write_line(out: &mut dyn Write, entry: &Entry, zone: &TimeZone) -> io::Result<()> {
    let time = i64::try_from(entry.time).ok().and_then(|ms| Timestamp::from_millisecond(ms).ok());
    let time = zone.to_datetime(time.unwrap_or_default()).strftime("%F %T");
    let Entry { caller, command, outcome, .. } = entry;
    let host = entry.host.as_deref().unwrap_or("-");
    let tier = entry.tier.map_or("-".into(), |tier| tier.to_string());
    let mut line = format!("{time}  {caller:<10}  {command:<15}  {host:<24}  {tier:<4}  {outcome}");
    line.extend(entry.session.as_ref().map(|session| format!("  session {session}")));
    line.extend(entry.detail.as_ref().map(|detail| format!("  {detail}")));
    writeln!(out, "{}", one_line(&line))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn times_are_milliseconds_dates_or_ages() {
        assert_eq!(parse_time("1500"), Ok(1500));
        assert_eq!(parse_time("1970-01-01T01:00:02+01:00"), Ok(2000));
        assert!(parse_time("2026-03-01").unwrap() < parse_time("2026-03-01T14:30").unwrap());
        assert!(parse_time("2d").unwrap() < parse_time("15m").unwrap());
        assert!(parse_time("soon").is_err());
    }
}
