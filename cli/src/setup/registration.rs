//! Tells one browser where the host is: a manifest in its data folder, or on Windows a registry
//! key that names a manifest in the home folder.

use std::{
    fs,
    path::{Path, PathBuf},
};

use reins_host::Home;
use reins_shared::{
    failure::{Code, Outcome},
    wire::HOST_NAME,
};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use super::{known::Browser, launcher, remove, replace_file};
use crate::embedded::EXTENSION_ID;

const TEMPLATE: &str = include_str!("../../../manifest/host.json");

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Registration {
    pub browser: String,
    pub user_data_dir: PathBuf,
    pub manifest: PathBuf,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub registry_key: Option<String>,
    /// The folders that were made to hold the manifest, the innermost first.
    pub created: Vec<PathBuf>,
}

fn manifest_text(home: &Home) -> Outcome<String> {
    let fill = || {
        let mut manifest: Map<String, Value> = serde_json::from_str(TEMPLATE)?;
        let origin = format!("chrome-extension://{EXTENSION_ID}/");
        manifest.insert("name".into(), HOST_NAME.into());
        manifest.insert("path".into(), serde_json::to_value(launcher::path(home))?);
        manifest.insert("allowed_origins".into(), json!([origin]));
        serde_json::to_string_pretty(&manifest)
    };
    fill().map_err(|error| Code::Io.because(format!("cannot describe the host: {error}")))
}

impl Registration {
    pub fn new(home: &Home, name: &str, browser: &Browser, user_data_dir: &Path) -> Self {
        let folder = match browser.fixed_hosts_folder() {
            _ if cfg!(windows) => home.path().into(),
            fixed => fixed.as_deref().unwrap_or(user_data_dir).join("NativeMessagingHosts"),
        };
        let key = format!(r"Software\{}\NativeMessagingHosts\{HOST_NAME}", browser.vendor_key);
        Self {
            browser: name.into(),
            user_data_dir: user_data_dir.into(),
            manifest: folder.join(format!("{HOST_NAME}.json")),
            registry_key: cfg!(windows).then_some(key),
            created: folder.ancestors().take_while(|f| !f.exists()).map(Path::to_owned).collect(),
        }
    }

    pub fn write(&self, home: &Home) -> Outcome<()> {
        replace_file(&self.manifest, manifest_text(home)?, false)?;
        #[cfg(windows)]
        self.in_registry(|root, key| {
            root.create(key)?.set_string("", self.manifest.to_string_lossy())
        })?;
        Ok(())
    }

    /// Whether it still leads to this home's host, and not to nothing or to another home's.
    pub fn is_intact(&self, home: &Home) -> Outcome<bool> {
        #[cfg(windows)]
        if !self
            .in_registry(|root, key| root.open(key)?.get_string(""))
            .is_ok_and(|named| self.manifest == Path::new(&named))
        {
            return Ok(false);
        }
        Ok(fs::read_to_string(&self.manifest).ok() == Some(manifest_text(home)?))
    }

    /// Undoes `write`, except for what others have since replaced and what `kept` also needs.
    pub fn withdraw(&self, home: &Home, kept: &[Self]) -> Outcome<()> {
        if !self.is_intact(home)? {
            return Ok(());
        }
        #[cfg(windows)]
        if kept.iter().all(|other| other.registry_key != self.registry_key) {
            self.in_registry(|root, key| root.remove_tree(key))?;
        }
        if kept.iter().all(|other| other.manifest != self.manifest) {
            remove(&self.manifest)?;
        }
        for folder in &self.created {
            // This fails, as it should, once a browser has put anything there.
            fs::remove_dir(folder).ok();
        }
        Ok(())
    }

    #[cfg(windows)]
    fn in_registry<T>(
        &self,
        act: impl FnOnce(&windows_registry::Key, &str) -> windows_registry::Result<T>,
    ) -> Outcome<T> {
        let key = self.registry_key.as_deref().ok_or_else(|| {
            Code::Io.because("a registration has no registry key — run `reins install`")
        })?;
        act(windows_registry::CURRENT_USER, key).map_err(|error| {
            Code::Io.because(format!(r"cannot use HKCU\{key}: {error} — check its permissions"))
        })
    }
}
