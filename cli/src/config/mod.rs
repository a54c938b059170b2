//! Settings from config files, the environment and flags, each with where it came from.

mod environment;
mod file;

use std::path::PathBuf;

pub use environment::variable;
use reins_shared::{
    failure::{Code, Outcome},
    policy::Scope,
    text::one_line,
};
use serde::Serialize;

use crate::{args::Common, output, text_file};

#[derive(Serialize)]
pub struct Sourced<T> {
    pub value: T,
    pub from: String,
}

impl<T> Sourced<T> {
    fn some(value: Option<T>, from: &str) -> Option<Self> {
        value.map(|value| Self { value, from: from.into() })
    }
}

#[derive(Serialize)]
pub struct Settings {
    pub browser: Option<Sourced<String>>,
    pub socket: Option<Sourced<PathBuf>>,
    pub session: Option<Sourced<String>>,
    pub token: Option<Sourced<String>>,
    /// Every one of them binds.
    pub scopes: Vec<Sourced<Scope>>,
}

impl Settings {
    pub fn gather(common: &Common) -> Outcome<Self> {
        let (mut browser, mut scopes) = (None, Vec::new());
        for path in file::present()? {
            let (named, scope) = file::read(&path)?;
            let from = path.to_string_lossy();
            browser = Sourced::some(named, &from).or(browser);
            scopes.extend(Sourced::some(Some(scope).filter(|s| *s != Scope::default()), &from));
        }
        scopes.extend(Sourced::some(environment::scope()?, "environment"));
        scopes.extend(Sourced::some(common.scope.to_scope(), "flags"));

        let token = common.token_file.as_deref().map(text_file::read_token).transpose()?;
        Ok(Self {
            browser: flag_or_variable(common.browser.clone(), "--browser", "REINS_BROWSER")?
                .or(browser),
            socket: flag_or_variable(common.socket.clone(), "--socket", "REINS_SOCKET")?,
            session: flag_or_variable(common.session.clone(), "--session", "REINS_SESSION")?,
            token: flag_or_variable(token, "--token-file", "REINS_TOKEN")?,
            scopes,
        })
    }
}

fn flag_or_variable<T: From<String> + AsRef<std::ffi::OsStr>>(
    given: Option<T>,
    flag: &str,
    name: &str,
) -> Outcome<Option<Sourced<T>>> {
    match given {
        Some(value) if value.as_ref().is_empty() => {
            Err(Code::Usage.because(format!("{flag} is empty — give it a value")))
        }
        Some(_) => Ok(Sourced::some(given, flag)),
        None => Ok(Sourced::some(variable(name)?.map(T::from), name)),
    }
}

/// `reins config`.
pub fn show(common: &Common) -> Outcome<()> {
    let mut settings = Settings::gather(common)?;
    if let Some(token) = &mut settings.token {
        token.value = "(hidden)".into();
    }
    output::emit(common.json, &settings, |out| {
        let mut line = |name: &str, value: Option<(String, &str)>, unset: &str| match value {
            Some((value, from)) => {
                writeln!(out, "{name:8} {}  (from {})", one_line(&value), one_line(from))
            }
            None => writeln!(out, "{name:8} {unset}  (default)"),
        };
        fn plain(setting: &Option<Sourced<String>>) -> Option<(String, &str)> {
            setting.as_ref().map(|setting| (setting.value.clone(), setting.from.as_str()))
        }
        let socket = settings.socket.as_ref();
        line("browser", plain(&settings.browser), "the only one connected")?;
        line(
            "socket",
            socket.map(|s| (s.value.display().to_string(), &*s.from)),
            "the browser's own",
        )?;
        line("session", plain(&settings.session), "none")?;
        line("token", plain(&settings.token), "none")?;
        if settings.scopes.is_empty() {
            line("scope", None, &Scope::default().to_string())?;
        }
        settings
            .scopes
            .iter()
            .try_for_each(|s| line("scope", Some((s.value.to_string(), &s.from)), ""))
    })
}
