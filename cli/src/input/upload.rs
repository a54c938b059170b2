//! Reads the files of an `upload`.

use base64::prelude::*;
use reins_host::io_failure;
use reins_shared::{
    command::{FileContent, Upload},
    failure::{Code, Outcome},
};

use crate::{disk::Disk, text_file};

/// In base64, this leaves room in a request.
const MAX_UPLOAD_BYTES: usize = 45 << 20;

pub fn read(upload: &mut Upload, disk: &Disk) -> Outcome<()> {
    let mut room = MAX_UPLOAD_BYTES;
    upload.contents.clear();
    for path in &mut upload.file {
        let unreadable = |error| io_failure("read", path)(error);
        let too_large = || {
            let (path, limit) = (path.display(), MAX_UPLOAD_BYTES >> 20);
            Code::TooLarge.because(format!("{path} does not fit: an upload is {limit} MiB at most"))
        };
        let file = disk.open(path)?;
        let metadata = file.metadata().map_err(unreadable)?;
        if metadata.is_dir() {
            let path = path.display();
            return Err(Code::Io.because(format!("{path} is a directory — name the files in it")));
        }
        if metadata.len() > room as u64 {
            return Err(too_large());
        }
        let bytes =
            text_file::read_within(file, room).map_err(unreadable)?.ok_or_else(too_large)?;
        room -= bytes.len();
        let name = path.file_name().unwrap_or_default().to_string_lossy().into_owned();
        let mime = mime_guess::from_path(&name).first_raw().unwrap_or("application/octet-stream");
        // The browser has no need to know the caller's folders.
        *path = name.clone().into();
        upload.contents.push(FileContent {
            name,
            mime: mime.into(),
            base64: BASE64_STANDARD.encode(bytes),
        });
    }
    Ok(())
}
