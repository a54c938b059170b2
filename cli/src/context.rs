//! Who is calling and how, once flags, the environment and config files have had their say.

use std::path::PathBuf;

use reins_shared::{
    TabId,
    command::Command,
    failure::Outcome,
    wire::{Credentials, Request},
};

use crate::{args::Common, config::Settings};

#[derive(Clone, Default)]
pub struct Context {
    pub credentials: Credentials,
    pub browser: Option<String>,
    pub socket: Option<PathBuf>,
    pub json: bool,
    pub tab: Option<TabId>,
    pub timeout: Option<u32>,
    pub quiet: bool,
}

impl Context {
    pub fn resolve(common: &Common) -> Outcome<Self> {
        let Settings { browser, socket, session, token, scopes } = Settings::gather(common)?;
        Ok(Self {
            credentials: Credentials {
                token: token.map(|token| token.value),
                session: session.map(|session| session.value),
                scopes: scopes.into_iter().map(|scope| (scope.from, scope.value.into())).collect(),
            },
            browser: browser.map(|browser| browser.value),
            socket: socket.map(|socket| socket.value),
            json: common.json,
            tab: common.tab,
            timeout: common.timeout,
            quiet: common.quiet,
        })
    }

    pub fn request(&self, command: Command) -> Request {
        let Self { tab, timeout, quiet, .. } = *self;
        Request {
            tab,
            timeout,
            quiet,
            as_text: !self.json,
            ..Request::new(command, self.credentials.clone())
        }
    }
}
