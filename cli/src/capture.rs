//! Saves screenshots and PDFs, which arrive as bytes.

use std::{
    io::Write,
    path::{Path, PathBuf},
    process,
    time::UNIX_EPOCH,
};

use base64::prelude::*;
use reins_host::{Home, io_failure};
use reins_shared::{
    command::{Command, ImageFormat},
    failure::{Code, Outcome},
    reply::Reply,
};

use crate::disk::Disk;

/// Takes `--out` from the command, whose format it may decide.
pub fn take_destination(command: &mut Command) -> Option<PathBuf> {
    match command {
        Command::Pdf(pdf) => pdf.out.take(),
        Command::Screenshot(screenshot) => {
            let out = screenshot.out.take()?;
            let is_jpeg = mime_guess::from_path(&out).first_raw() == Some("image/jpeg");
            screenshot.format = screenshot.format.or(is_jpeg.then_some(ImageFormat::Jpeg));
            Some(out)
        }
        _ => None,
    }
}

/// Turns a capture into a saved file, by default in the home folder. Other replies pass through.
pub fn save(reply: Reply, out: Option<&Path>, disk: &Disk) -> Outcome<Reply> {
    let Reply::Capture { mime, base64, legend } = reply else { return Ok(reply) };
    let bytes = BASE64_STANDARD.decode(base64).map_err(|error| {
        Code::Internal.because(format!("the browser sent a damaged capture: {error} — try again"))
    })?;
    let (mut file, path) = match out {
        Some(out) => disk.create(out)?,
        None => disk.create(&fresh_path(&mime)?)?,
    };
    file.write_all(&bytes).map_err(io_failure("write", &path))?;
    Ok(Reply::Saved { file: path.to_string_lossy().into_owned(), legend })
}

fn fresh_path(mime: &str) -> Outcome<PathBuf> {
    let extension = match mime {
        "application/pdf" => "pdf",
        "image/jpeg" => "jpg",
        _ => "png",
    };
    let folder = Home::locate()?.screenshots()?;
    let now = UNIX_EPOCH.elapsed().unwrap_or_default().as_millis();
    Ok(folder.join(format!("{now}-{}.{extension}", process::id())))
}
