//! The user's config file and a project's `.reins.toml`.

use std::{
    env,
    io::ErrorKind,
    path::{Path, PathBuf},
};

use reins_host::io_failure;
use reins_shared::{
    failure::{Code, Outcome},
    policy::{Allow, List, Scope},
};
use serde::{Deserialize, Deserializer, de};

use crate::text_file;

// The scope's keys are spelled out, because serde's `flatten` would lose an error's line.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct ConfigFile {
    #[serde(deserialize_with = "name")]
    browser: Option<String>,
    allow: Allow,
    readonly: List,
    deny: List,
    scripts: Option<bool>,
}

fn name<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<String>, D::Error> {
    match String::deserialize(deserializer)?.trim() {
        "" => Err(de::Error::custom("the name is empty — give one, or remove the key")),
        name => Ok(Some(name.into())),
    }
}

/// The user's file, then the project's, where they exist.
pub fn present() -> Outcome<Vec<PathBuf>> {
    let user = dirs::config_dir();
    let user = first_present(user.into_iter().map(|folder| folder.join("reins/config.toml")))?;
    let here = env::current_dir().map_err(|error| {
        Code::Io.because(format!("cannot look for .reins.toml: {error} — change to another folder"))
    })?;
    let project = first_present(here.ancestors().map(|folder| folder.join(".reins.toml")))?;
    Ok(user.into_iter().chain(project).collect())
}

fn first_present(paths: impl Iterator<Item = PathBuf>) -> Outcome<Option<PathBuf>> {
    for path in paths {
        match path.symlink_metadata() {
            Ok(_) => return Ok(Some(path)),
            Err(error)
                if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => {}
            // A file that cannot be seen may hold limits.
            Err(error) => return Err(io_failure("read", &path)(error)),
        }
    }
    Ok(None)
}

/// The browser that a file names, and its scope.
pub fn read(path: &Path) -> Outcome<(Option<String>, Scope)> {
    let text = text_file::read_text(path)?;
    let misread = |key: Option<&serde_path_to_error::Path>, error: &toml::de::Error| {
        let before = text.bytes().take(error.span().map_or(0, |span| span.start));
        let line = 1 + before.filter(|byte| *byte == b'\n').count();
        text_file::misread(path, line, key, error.message())
    };
    let table = toml::Deserializer::parse(&text).map_err(|error| misread(None, &error))?;
    let ConfigFile { browser, allow, readonly, deny, scripts } =
        serde_path_to_error::deserialize(table)
            .map_err(|error| misread(Some(error.path()), error.inner()))?;
    Ok((browser, Scope { allow, readonly, deny, scripts: scripts.unwrap_or(true) }))
}
