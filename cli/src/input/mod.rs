//! Fills in what a command takes from standard input and from files.

mod policy_file;
mod upload;

use std::{io, path::Path};

use reins_shared::{
    command::{Command, PolicyCommand},
    failure::Outcome,
    wire::MAX_REQUEST_BYTES,
};

use crate::{disk::Disk, text_file};

/// The value that stands for standard input, if the command has one.
pub fn dash(command: &mut Command) -> Option<&mut String> {
    match command {
        Command::Eval(eval) => Some(&mut eval.expression),
        Command::Type(typing) => Some(&mut typing.text),
        Command::Fill(fill) => Some(&mut fill.value),
        Command::Dialog(dialog) => dialog.text.as_mut(),
        _ => None,
    }
    .filter(|value| *value == "-")
}

/// Standard input, less the line end that `echo` adds.
pub fn stdin() -> Outcome<String> {
    let mut text = text_file::text_of(io::stdin(), Path::new("standard input"), MAX_REQUEST_BYTES)?;
    let line_end = ["\r\n", "\n"].into_iter().find(|end| text.ends_with(end));
    text.truncate(text.len() - line_end.map_or(0, str::len));
    Ok(text)
}

pub fn read_files(command: &mut Command, disk: &Disk) -> Outcome<()> {
    match command {
        Command::Upload(upload) => upload::read(upload, disk),
        Command::Policy { action: Some(PolicyCommand::Apply(apply)) } => policy_file::read(apply),
        _ => Ok(()),
    }
}
