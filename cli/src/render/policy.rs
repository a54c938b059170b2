//! Replies about the policy, agents, sessions and requests.

use std::io::{self, Write};

use reins_shared::{
    policy::Layer,
    reply::{
        AgentInfo, Applied, Explained, NewAgent, PolicyInfo, RequestInfo, RuleInfo, SessionInfo,
        Tightened,
    },
    text::{one_line, quoted},
};

use super::{line, lines};

fn rules(out: &mut dyn Write, heading: &str, rules: &[RuleInfo]) -> io::Result<()> {
    if !rules.is_empty() {
        writeln!(out, "{heading}:")?;
    }
    rules
        .iter()
        .try_for_each(|rule| writeln!(out, "  {:4}  {}", rule.tier, one_line(&rule.pattern)))
}

fn layers(out: &mut dyn Write, layers: &[Layer]) -> io::Result<()> {
    layers.iter().try_for_each(|Layer { source, scope }| {
        // One layer's "on" would read as a grant beside another's "off".
        line(out, "  ", format!("{source}: {scope}").trim_end_matches("; scripts on"))
    })
}

pub fn info(out: &mut dyn Write, info: &PolicyInfo) -> io::Result<()> {
    if info.paused {
        writeln!(out, "paused: page commands are refused until the person resumes in the popup")?;
    }
    writeln!(out, "default: {}", info.default)?;
    rules(out, "rules", &info.rules)?;
    if !info.layers.is_empty() {
        writeln!(out, "layers:")?;
        layers(out, &info.layers)?;
    }
    if !info.tabs.is_empty() {
        writeln!(out, "tabs:")?;
    }
    for tab in &info.tabs {
        let host = one_line(tab.host.as_deref().unwrap_or("-"));
        let guarded = if tab.guarded { "  (guarded)" } else { "" };
        writeln!(out, "  {:4}  {}  {host}{guarded}", tab.tier, tab.tab_id)?;
    }
    Ok(())
}

pub fn tightened(out: &mut dyn Write, tightened: &Tightened) -> io::Result<()> {
    if tightened.rules.is_empty() {
        writeln!(out, "default: {}", tightened.default)?;
    }
    for rule in &tightened.rules {
        writeln!(out, "{} is now {}", one_line(&rule.pattern), rule.tier.adjective())?;
    }
    rules(out, "these more specific rules give more, and still win", &tightened.looser)
}

pub fn explained(out: &mut dyn Write, explained: &Explained) -> io::Result<()> {
    let Explained { host, decided, layers } = explained;
    let subject = host.as_deref().unwrap_or("this page");
    let (tier, source, rule) = (decided.tier, &decided.source, &decided.rule);
    line(out, "", &format!("{subject}: {tier}, decided by {source} (rule: {rule})"))?;
    layers.iter().try_for_each(|layer| {
        line(out, "  ", &format!("{:4}  {} (rule: {})", layer.tier, layer.source, layer.rule))
    })
}

pub fn applied(out: &mut dyn Write, applied: &Applied) -> io::Result<()> {
    if applied.changes.is_empty() {
        writeln!(out, "nothing to change")?;
    }
    lines(out, if applied.dry_run { "would " } else { "" }, &applied.changes)?;
    applied.agents.iter().try_for_each(|added| token(out, &added.agent.name, &added.token))?;
    admin_token(out, &applied.admin_token)
}

pub fn new_agent(out: &mut dyn Write, added: &NewAgent) -> io::Result<()> {
    write!(out, "added ")?;
    agent(out, &added.agent)?;
    token(out, &added.agent.name, &added.token)?;
    admin_token(out, &added.admin_token)
}

fn token(out: &mut dyn Write, agent: &str, token: &Option<String>) -> io::Result<()> {
    lines(out, &format!("token for {} (shown only now): ", one_line(agent)), token.as_slice())
}

fn admin_token(out: &mut dyn Write, issued: &Option<String>) -> io::Result<()> {
    if issued.is_some() {
        writeln!(out, "Every caller now needs a token. Keep the next one: it is the admin's.")?;
    }
    token(out, "default", issued)
}

pub fn agent(out: &mut dyn Write, agent: &AgentInfo) -> io::Result<()> {
    let role = if agent.admin { "admin" } else { "not an admin" };
    let scripts = if agent.scripts { "on" } else { "off" };
    writeln!(out, "{} ({role}, scripts {scripts})", one_line(&agent.name))?;
    layers(out, &agent.rules)
}

pub fn session(out: &mut dyn Write, session: &SessionInfo) -> io::Result<()> {
    let inside = session.parent.as_ref().map(|id| format!(", inside {id}")).unwrap_or_default();
    line(out, "", &format!("{} (agent {}{inside})", session.session, session.agent))?;
    layers(out, &session.layers)
}

pub fn request(out: &mut dyn Write, request: &RequestInfo) -> io::Result<()> {
    let RequestInfo { id, agent, host, tier, command, .. } = request;
    let session = request.session.as_ref().map(|id| format!(" in {id}"));
    let times = (request.count > 1).then(|| format!(", {} times", request.count));
    let reason = request.reason.as_ref().map(|reason| format!(", saying {}", quoted(reason)));
    let [session, times, reason] = [session, times, reason].map(Option::unwrap_or_default);
    let asks = format!("{id}  {agent}{session} asks for {tier} access to {host}");
    line(out, "", &format!("{asks} ({command}{times}){reason}"))
}
