//! Settings from environment variables.

use std::env::{self, VarError};

use reins_shared::{
    failure::{Code, Outcome},
    policy::{Entry, PatternError, Scope},
    text::excerpt,
};

use crate::args::ScopeFlags;

/// A variable's value. An empty one is what a failed `$(reins session new)` leaves behind, so it
/// must not pass for an unset one.
pub fn variable(name: &str) -> Outcome<Option<String>> {
    let fault = match env::var(name) {
        Err(VarError::NotPresent) => return Ok(None),
        Err(VarError::NotUnicode(_)) => "is not UTF-8",
        Ok(value) if value.trim().is_empty() => "is empty",
        Ok(value) => return Ok(Some(value.trim().into())),
    };
    Err(Code::Usage.because(format!("{name} {fault} — give it a value, or unset it")))
}

fn sites(name: &str, parse: fn(&str) -> Result<Entry, PatternError>) -> Outcome<Vec<Entry>> {
    let entries = variable(name)?.map(|list| list.split(',').map(parse).collect());
    entries.unwrap_or(Ok(Vec::new())).map_err(|why| Code::Usage.because(format!("{name}: {why}")))
}

fn switch(name: &str) -> Outcome<bool> {
    match variable(name)?.map(|value| value.to_lowercase()).as_deref() {
        None | Some("0" | "false" | "no" | "off") => Ok(false),
        Some("1" | "true" | "yes" | "on") => Ok(true),
        Some(other) => {
            Err(Code::Usage.because(format!("{name} is {} — set it to 1 or 0", excerpt(other))))
        }
    }
}

pub fn scope() -> Outcome<Option<Scope>> {
    let flags = ScopeFlags {
        allow: sites("REINS_ALLOW", Entry::allowed)?,
        readonly: sites("REINS_READONLY", str::parse)?,
        deny: sites("REINS_DENY", str::parse)?,
        no_scripts: switch("REINS_NO_SCRIPTS")?,
    };
    Ok(flags.to_scope())
}
