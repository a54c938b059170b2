//! Which entries a reader wants, and which it may see.

use std::collections::HashMap;

use reins_shared::{
    Millis,
    audit::Entry,
    failure::{Code, Outcome},
    policy::Pattern,
    reply::{AgentInfo, Identity},
};

use super::GAP;

#[derive(Clone, Debug, Default)]
pub struct Filter {
    pub denied: bool,
    pub agent: Option<String>,
    pub session: Option<String>,
    pub host: Option<Pattern>,
    pub since: Option<Millis>,
    pub until: Option<Millis>,
}

impl Filter {
    /// A gap passes whatever else is asked, since what it lost might have.
    pub fn accepts(&self, entry: &Entry) -> bool {
        let in_time = self.since.is_none_or(|since| entry.time >= since)
            && self.until.is_none_or(|until| entry.time <= until);
        in_time && (entry.command == GAP || self.describes(entry))
    }

    fn describes(&self, entry: &Entry) -> bool {
        (!self.denied || entry.is_denied())
            && self.agent.as_ref().is_none_or(|agent| *agent == entry.caller)
            && (self.session.is_none() || self.session == entry.session)
            && self.host.as_ref().is_none_or(|pattern| is_about(entry, pattern))
    }
}

fn is_about(entry: &Entry, pattern: &Pattern) -> bool {
    let host = entry.host.as_deref().and_then(|host| host.parse::<Pattern>().ok());
    host.is_some_and(|host| pattern.covers(&host))
}

/// Who a reader is to each connected browser.
#[derive(Clone, Debug)]
pub struct Viewer {
    callers: HashMap<String, Option<AgentInfo>>,
    /// A token means nothing to a browser that is not there to check it.
    sees_absent_browsers: bool,
}

impl Viewer {
    /// From every connected browser's answer to `Identify`, asked with this token.
    pub fn new(browsers: Vec<Identity>, token: Option<&str>) -> Outcome<Self> {
        if browsers.is_empty() && token.is_some() {
            return Err(Code::NoBrowser
                .because("no browser is connected to check your token — start the browser"));
        }
        if !browsers.is_empty() && browsers.iter().all(|browser| browser.caller.is_none()) {
            return Err(Code::Unauthorized.because(
                "the audit log needs a valid token and session — check them with `reins whoami`",
            ));
        }
        Ok(Self {
            callers: browsers.into_iter().map(|b| (b.browser_id, b.caller)).collect(),
            sees_absent_browsers: token.is_none(),
        })
    }

    /// Leaves out the entries of browsers that were not asked.
    pub fn connected_only(self) -> Self {
        Self { sees_absent_browsers: false, ..self }
    }

    pub fn may_see(&self, entry: &Entry) -> bool {
        match self.callers.get(&entry.browser) {
            Some(Some(me)) => me.admin || me.name == entry.caller || entry.command == GAP,
            Some(None) => false,
            None => self.sees_absent_browsers,
        }
    }
}
