//! Every change that a socket message can make. None raises a tier for anyone.

use std::sync::Arc;

use super::{Answer, Caller, Pause, State, World, agents::Blueprint};
use crate::{
    command::{AgentCommand, Apply, Command, PolicyCommand, SessionCommand, SessionId},
    failure::{Code, Failure, Outcome, within_limit},
    policy::{Pattern, Scope, Tier},
    reply::{Reply, RuleInfo, Tightened},
};

const MAX_PROTECTED_PORTS: usize = 16;

impl State {
    /// Runs a command that concerns no tab. On an error, discard the state: it may be half changed.
    pub fn obey(&mut self, caller: &Caller, command: &Command, world: &World) -> Outcome<Reply> {
        match command {
            Command::Policy { action: Some(action) } => self.obey_policy(caller, action, world),
            Command::Agent { action } => self.obey_agent(caller, action, world),
            Command::Session { action } => self.obey_session(caller, action, world),
            Command::Pause => {
                self.store.paused.get_or_insert(Pause::Shell);
                Ok(Reply::done("paused; resume from the reins extension popup"))
            }
            Command::DenyRequest { id } => {
                let request = self.live.requests.answer(*id, Answer::Deny, world.now)?;
                if request.asker.agent != caller.asker.agent {
                    caller.require_admin("deny others' requests")?;
                }
                Ok(Reply::done(format!("denied the request for {}", request.pattern)))
            }
            _ => Err(not_a_change()),
        }
    }

    /// Needs no caller: a dashboard can be opened in a profile that does not know its token.
    pub fn protect(&mut self, port: u16) -> Outcome<Reply> {
        self.live.protected_ports.insert(port);
        within_limit(self.live.protected_ports.len(), MAX_PROTECTED_PORTS, "dashboards")?;
        Ok(Reply::done(format!("protected port {port}")))
    }

    fn obey_policy(
        &mut self,
        caller: &Caller,
        action: &PolicyCommand,
        world: &World,
    ) -> Outcome<Reply> {
        let tightened = match action {
            PolicyCommand::Allow { .. } => {
                return Err(Failure::blocked(
                    "the shell can only tighten — grant access from the reins extension popup",
                ));
            }
            PolicyCommand::Apply(apply) => return self.apply_file(caller, apply, world),
            PolicyCommand::Deny { patterns } => self.tighten(caller, patterns, Tier::Deny)?,
            PolicyCommand::Readonly { patterns } => self.tighten(caller, patterns, Tier::Read)?,
            PolicyCommand::Default { tier } => {
                caller.require_admin("tighten the profile")?;
                Arc::make_mut(&mut self.store.profile).tighten_default(*tier)?;
                self.live.requests.revoke_above(*tier, None);
                let looser = self.rules_above(*tier, |_| true);
                Tightened { default: *tier, rules: Vec::new(), looser }
            }
            PolicyCommand::Explain { .. } | PolicyCommand::Narrow => return Err(not_a_change()),
        };
        Ok(Reply::Tightened(tightened))
    }

    fn tighten(&mut self, caller: &Caller, patterns: &[Pattern], tier: Tier) -> Outcome<Tightened> {
        caller.require_admin("tighten the profile")?;
        for pattern in patterns {
            Arc::make_mut(&mut self.store.profile).tighten(pattern, tier)?;
            self.live.requests.revoke_above(tier, Some(pattern));
        }
        let tightened: std::collections::BTreeSet<_> = patterns.iter().collect();
        Ok(Tightened {
            default: self.store.profile.default,
            rules: patterns.iter().map(|p| RuleInfo { pattern: p.to_string(), tier }).collect(),
            looser: self.rules_above(tier, |rule| {
                Pattern::matching(&rule.example()).iter().any(|above| tightened.contains(above))
            }),
        })
    }

    /// The rules that give more than `tier`, among those chosen.
    fn rules_above(&self, tier: Tier, is_chosen: impl Fn(&Pattern) -> bool) -> Vec<RuleInfo> {
        let rules = self.store.profile.rules.iter();
        rules
            .filter(|(pattern, rule)| rule.tier > tier && is_chosen(pattern))
            .map(Into::into)
            .collect()
    }

    fn apply_file(&mut self, caller: &Caller, apply: &Apply, world: &World) -> Outcome<Reply> {
        caller.require_admin("apply a policy file")?;
        let mut store = self.store.clone();
        let mut applied = store.apply(caller, &apply.content, &apply.tokens, world)?;
        if apply.dry_run {
            applied.dry_run = true;
            applied.admin_token = None;
            applied.agents.iter_mut().for_each(|agent| agent.token = None);
        } else {
            self.store = store;
        }
        Ok(Reply::Applied(applied))
    }

    fn obey_agent(
        &mut self,
        caller: &Caller,
        action: &AgentCommand,
        world: &World,
    ) -> Outcome<Reply> {
        caller.require_admin("manage agents")?;
        match action {
            AgentCommand::Add { name, scripts, admin } => {
                let scope = Scope { scripts: *scripts, ..Scope::default() };
                let blueprint = Blueprint { name, admin: *admin, scope, token: None };
                self.store.add_agent(caller, blueprint, world).map(Reply::NewAgent)
            }
            AgentCommand::List => {
                Ok(Reply::Agents { agents: self.store.agents.iter().map(|a| a.info()).collect() })
            }
            AgentCommand::Remove { name } if *name == caller.name => Err(Code::Unauthorized
                .because("an agent cannot remove itself — ask another admin, or use the popup")),
            AgentCommand::Remove { name } => {
                self.store.remove_agent(name)?;
                Ok(Reply::done(format!("removed agent {name}")))
            }
        }
    }

    fn obey_session(
        &mut self,
        caller: &Caller,
        action: &SessionCommand,
        world: &World,
    ) -> Outcome<Reply> {
        let named = |SessionId { id }: &SessionId| {
            let id = id.as_ref().or(caller.asker.session.as_ref()).ok_or_else(|| {
                Code::Usage.because("no session is named — give its id, or set REINS_SESSION")
            })?;
            self.session(caller, id).map(|session| session.id.clone())
        };
        let id = match action {
            SessionCommand::New => return self.start_session(caller, world).map(Reply::NewSession),
            SessionCommand::List => {
                let sessions = self.sessions_of(caller).map(|s| self.session_info(s)).collect();
                return Ok(Reply::Sessions { sessions });
            }
            SessionCommand::End(id) => {
                let id = named(id)?;
                self.end_session(&id);
                return Ok(Reply::done(format!("ended session {id}")));
            }
            SessionCommand::Show(id) => named(id)?,
            SessionCommand::Narrow(id) => {
                let id = named(id)?;
                self.narrow_session(caller, &id)?;
                id
            }
        };
        Ok(Reply::Session(self.session_info(self.session(caller, &id)?)))
    }
}

fn not_a_change() -> Failure {
    Code::Internal.because("that command does not change the policy")
}
