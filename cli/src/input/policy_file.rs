//! Reads the file of a `policy apply`, and the tokens that it names.

use std::path::Path;

use reins_shared::{
    command::Apply,
    failure::{Code, Failure, Outcome},
    state::{FileAgent, PolicyFile},
    text::excerpt,
};

use crate::{config, text_file};

pub fn read(apply: &mut Apply) -> Outcome<()> {
    let path = &apply.file;
    apply.content = parse(path, &text_file::read_text(path)?)?;
    let folder = path.parent().unwrap_or(path);
    let tokens = apply.content.agents.iter().map(|agent| {
        token(agent, folder).map_err(|failure| {
            let (path, name) = (path.display(), excerpt(&agent.name));
            Failure { message: format!("{path}, agent {name}: {failure}"), ..failure }
        })
    });
    apply.tokens = tokens.collect::<Outcome<_>>()?;
    Ok(())
}

fn parse(path: &Path, text: &str) -> Outcome<PolicyFile> {
    let misread = |key: Option<&serde_path_to_error::Path>, error: &serde_json::Error| {
        let message = error.to_string();
        let why = message.rsplit_once(" at line ").map_or(message.as_str(), |(why, _)| why);
        text_file::misread(path, error.line(), key, why)
    };
    // Serde would also take a list for the keys in their order, and `[]` for no limits.
    if !text.trim_start().starts_with('{') {
        return Err(text_file::misread(
            path,
            1,
            None,
            "a policy file is one JSON object, in { and }",
        ));
    }
    let mut json = serde_json::Deserializer::from_str(text);
    let file = serde_path_to_error::deserialize(&mut json)
        .map_err(|error| misread(Some(error.path()), error.inner()))?;
    json.end().map_err(|error| misread(None, &error))?;
    Ok(file)
}

fn token(agent: &FileAgent, folder: &Path) -> Outcome<Option<String>> {
    match (&agent.token_env, &agent.token_file) {
        (None, None) => Ok(None),
        (None, Some(file)) => text_file::read_token(&folder.join(file)).map(Some),
        (Some(name), None) => config::variable(name)?.map(Some).ok_or_else(|| {
            let name = excerpt(name);
            Code::Usage.because(format!("token_env names {name}, which is not set — export it"))
        }),
        (Some(_), Some(_)) => Err(Code::Usage.because("give token_env or token_file, not both")),
    }
}
