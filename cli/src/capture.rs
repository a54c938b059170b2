//! Saves screenshots and PDFs, which arrive as bytes.

use std::{
    io::Write,
    path::PathBuf,
    process,
    sync::atomic::{AtomicU32, Ordering},
    time::UNIX_EPOCH,
};

use base64::prelude::*;
use reins_host::io_failure;
use reins_shared::{
    command::{Command, ImageFormat},
    failure::Outcome,
    reply::Reply,
};

use crate::{client::unexpected_reply, disk::Disk};

/// Where a capture will be saved.
pub struct Destination<'a> {
    path: PathBuf,
    disk: &'a Disk,
}

impl<'a> Destination<'a> {
    /// Takes `--out` from a command that captures. Its extension may decide the format.
    pub fn take(command: &mut Command, disk: &'a Disk) -> Outcome<Option<Self>> {
        let (out, extension) = match command {
            Command::Pdf(pdf) => (pdf.out.take(), "pdf"),
            Command::Screenshot(screenshot) => {
                let out = screenshot.out.take();
                let named = out.as_ref().and_then(|out| mime_guess::from_path(out).first_raw());
                let implied = (named == Some("image/jpeg")).then_some(ImageFormat::Jpeg);
                screenshot.format = screenshot.format.or(implied);
                (out, if screenshot.format == Some(ImageFormat::Jpeg) { "jpg" } else { "png" })
            }
            _ => return Ok(None),
        };
        let path = match out {
            Some(out) => out,
            None => disk.captures()?.join(fresh_name(extension)),
        };
        Ok(Some(Self { path, disk }))
    }

    pub fn save(self, reply: Reply) -> Outcome<Reply> {
        let Reply::Capture { base64, legend, .. } = reply else { return Err(unexpected_reply()) };
        let bytes = BASE64_STANDARD.decode(base64).map_err(|_| unexpected_reply())?;
        let (mut file, path) = self.disk.create(&self.path)?;
        file.write_all(&bytes).map_err(io_failure("write", &path))?;
        Ok(Reply::Saved { file: path.to_string_lossy().into_owned(), legend })
    }
}

fn fresh_name(extension: &str) -> String {
    static TAKEN: AtomicU32 = AtomicU32::new(0);
    let now = UNIX_EPOCH.elapsed().unwrap_or_default().as_millis();
    format!("{now}-{}-{}.{extension}", process::id(), TAKEN.fetch_add(1, Ordering::Relaxed))
}
