//! The unpacked extension in the home folder.

use std::{borrow::Cow, fs, path::Path};

use reins_host::{Home, io_failure};
use reins_shared::{
    VERSION,
    failure::{Code, Outcome},
};
use serde_json::Value;
use sha2::{Digest, Sha256};

use super::{remove, replace_file};
use crate::embedded::EXTENSION;

const MANIFEST: &str = "manifest.json";

/// Chrome goes on running the worker that it has cached, even after a restart, unless both the
/// extension's version and the worker's URL are new. So both carry a digest of the files.
fn stamped(manifest: &[u8]) -> Option<Vec<u8>> {
    let digest = EXTENSION.iter().fold(Sha256::new(), |all, (_, file)| all.chain_update(file));
    let build = u16::from_be_bytes(*digest.finalize().first_chunk()?);
    let mut manifest: Value = serde_json::from_slice(manifest).ok()?;
    *manifest.get_mut("version")? = format!("{VERSION}.{build}").into();
    let worker = manifest.pointer_mut("/background/service_worker")?;
    *worker = format!("{}?{VERSION}.{build}", worker.as_str()?).into();
    serde_json::to_vec_pretty(&manifest).ok()
}

/// A file's name and content.
type File = (&'static str, Cow<'static, [u8]>);

fn files() -> Outcome<Vec<File>> {
    let file = |&(name, content): &(&'static str, &'static [u8])| match name {
        MANIFEST => Some((name, stamped(content)?.into())),
        _ => Some((name, content.into())),
    };
    let files: Option<_> = EXTENSION.iter().map(file).collect();
    files.ok_or_else(|| Code::Internal.because("this binary's extension is broken — rebuild it"))
}

/// Whether the folder holds exactly this binary's extension.
pub fn is_current(folder: &Path) -> Outcome<bool> {
    let is_there =
        |(name, content): &File| fs::read(folder.join(name)).is_ok_and(|found| found == **content);
    Ok(files()?.iter().all(is_there))
}

/// Whether the folder holds some release of the extension.
pub fn is_ours(folder: &Path) -> bool {
    let manifest = fs::read(folder.join(MANIFEST)).unwrap_or_default();
    serde_json::from_slice::<Value>(&manifest)
        .is_ok_and(|manifest| manifest.get("name").is_some_and(|name| name == "reins"))
}

/// Returns whether it replaced another build.
pub fn unpack(home: &Home) -> Outcome<bool> {
    let folder = home.extension();
    if is_current(&folder)? {
        return Ok(false);
    }
    let (draft, replaces) = (folder.with_added_extension("new"), folder.exists());
    remove(&draft)?;
    for (name, content) in files()? {
        replace_file(&draft.join(name), content, false)?;
    }
    remove(&folder)?;
    fs::rename(draft, &folder).map_err(io_failure("write", &folder))?;
    Ok(replaces)
}
