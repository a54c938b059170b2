//! What is generated for shells, for `man` and for agents.

use std::{
    fs,
    path::{Path, PathBuf},
};

use clap::Subcommand;
use clap_complete::Shell;
use reins_host::io_failure;
use reins_shared::failure::{Code, Outcome};
use serde_json::json;

use crate::{args::help, output};

const SKILL: &str = include_str!("../../skill/SKILL.md");
/// Below the home folder: Claude Code's, and the one that other agents share.
const SKILL_FOLDERS: [&str; 2] = [".claude/skills", ".agents/skills"];

#[derive(Debug, Subcommand)]
pub enum SkillCommand {
    /// Put the skill where coding agents look for skills
    Install {
        /// Only in this folder of skills [default: ~/.claude/skills and ~/.agents/skills]
        #[arg(long, value_name = "DIR")]
        dir: Option<PathBuf>,
    },
}

fn print(json: bool, key: &str, text: &[u8]) -> Outcome<()> {
    output::emit(json, &json!({ key: String::from_utf8_lossy(text) }), |out| out.write_all(text))
}

fn print_written(json: bool, files: &[PathBuf]) -> Outcome<()> {
    let files: Vec<_> = files.iter().map(|file| file.to_string_lossy()).collect();
    output::emit(json, &json!({ "files": files }), |out| {
        files.iter().try_for_each(|file| writeln!(out, "wrote {file}"))
    })
}

pub fn completions(shell: Shell, json: bool) -> Outcome<()> {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut help::tree(), "reins", &mut script);
    print(json, "script", &script)
}

pub fn man(folder: &Path, json: bool) -> Outcome<()> {
    fn write(command: &clap::Command, folder: &Path, files: &mut Vec<PathBuf>) -> Outcome<()> {
        let page = clap_mangen::Man::new(command.clone());
        files.push(page.generate_to(folder).map_err(io_failure("write in", folder))?);
        let mut inner = command.get_subcommands().filter(|inner| inner.get_name() != "help");
        inner.try_for_each(|inner| write(inner, folder, files))
    }
    fs::create_dir_all(folder).map_err(io_failure("create", folder))?;
    let mut files = Vec::new();
    write(&help::tree(), folder, &mut files)?;
    print_written(json, &files)
}

pub fn skill(action: Option<SkillCommand>, json: bool) -> Outcome<()> {
    let folders = match action {
        None => return print(json, "skill", SKILL.as_bytes()),
        Some(SkillCommand::Install { dir: Some(dir) }) => vec![dir],
        Some(SkillCommand::Install { dir: None }) => {
            let home = dirs::home_dir()
                .ok_or_else(|| Code::Io.because("you have no home folder — pass --dir DIR"))?;
            SKILL_FOLDERS.map(|folder| home.join(folder)).into()
        }
    };
    let install = |skills: PathBuf| {
        let folder = skills.join("reins");
        let file = folder.join("SKILL.md");
        fs::create_dir_all(&folder).map_err(io_failure("create", &folder))?;
        fs::write(&file, SKILL).map_err(io_failure("write", &file))?;
        Ok(file)
    };
    print_written(json, &folders.into_iter().map(install).collect::<Outcome<Vec<_>>>()?)
}
