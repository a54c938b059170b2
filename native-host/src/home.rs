//! The one owner-only folder that holds sockets, logs, screenshots and the unpacked extension.

use std::{
    env, fs, io,
    path::{self, Path, PathBuf},
};

use reins_shared::failure::{Code, Failure, Outcome};

pub const HOME_VARIABLE: &str = "REINS_HOME";
const SOCKET_EXTENSION: &str = "sock";

#[derive(Clone, Debug)]
pub struct Home(PathBuf);

/// Where a profile's host listens, or listened if it was killed.
#[derive(Clone, Debug)]
pub struct Socket {
    pub browser_id: String,
    pub path: PathBuf,
}

impl Home {
    /// `REINS_HOME`, else a folder in the platform's state folder. Nothing is created.
    pub fn locate() -> Outcome<Self> {
        let chosen = env::var_os(HOME_VARIABLE).filter(|path| !path.is_empty()).map(PathBuf::from);
        let folder = chosen
            .or_else(|| Some(dirs::state_dir().or_else(dirs::data_local_dir)?.join("reins")))
            .ok_or_else(|| Code::Io.because("you have no home folder — set REINS_HOME"))?;
        Self::at(&folder)
    }

    pub fn at(folder: &Path) -> Outcome<Self> {
        path::absolute(folder).map(Self).map_err(io_failure("find", folder))
    }

    pub fn path(&self) -> &Path {
        &self.0
    }

    /// The sockets that exist, in order of id.
    pub fn sockets(&self) -> Outcome<Vec<Socket>> {
        let files = files_in(&self.run(), SOCKET_EXTENSION).map_err(|error| {
            Code::NoBrowser.because(format!(
                "cannot list the sockets in {}: {error} — if this runs in a sandbox, allow that \
                 folder",
                self.run().display()
            ))
        })?;
        let named = |path: PathBuf| {
            Some(Socket { browser_id: path.file_stem()?.to_str()?.to_owned(), path })
        };
        Ok(files.into_iter().filter_map(named).collect())
    }

    pub fn socket(&self, browser_id: &str) -> PathBuf {
        self.run().join(format!("{browser_id}.{SOCKET_EXTENSION}"))
    }

    pub fn run(&self) -> PathBuf {
        self.0.join("run")
    }

    /// The folder for captures, created if need be.
    pub fn screenshots(&self) -> Outcome<PathBuf> {
        let folder = self.0.join("screenshots");
        create_private_folder(&folder).map_err(io_failure("create", &folder))?;
        Ok(folder)
    }

    pub fn audit(&self) -> PathBuf {
        self.0.join("audit")
    }

    pub fn logs(&self) -> PathBuf {
        self.0.join("logs")
    }

    pub fn extension(&self) -> PathBuf {
        self.0.join("extension")
    }
}

/// Creates a folder and any missing parents, for their owner alone.
pub fn create_private_folder(folder: &Path) -> io::Result<()> {
    let mut builder = fs::DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(folder)
}

/// Opens a file to read and append. If it is missing, it is created for its owner alone.
pub(crate) fn open_private(path: &Path) -> io::Result<fs::File> {
    let mut options = fs::File::options();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    options.read(true).append(true).create(true);
    match (options.open(path), path.parent()) {
        (Err(error), Some(folder)) if error.kind() == io::ErrorKind::NotFound => {
            create_private_folder(folder)?;
            options.open(path)
        }
        (opened, _) => opened,
    }
}

/// A folder's files with this extension, in name order. A missing folder has none.
pub(crate) fn files_in(folder: &Path, extension: &str) -> io::Result<Vec<PathBuf>> {
    let entries = match fs::read_dir(folder) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(Vec::new()),
        entries => entries?,
    };
    let mut files = entries.map(|entry| Ok(entry?.path())).collect::<io::Result<Vec<_>>>()?;
    files.retain(|path| path.extension().is_some_and(|found| found == extension));
    files.sort();
    Ok(files)
}

/// Words a failure to `verb` a file.
pub fn io_failure(verb: &str, path: &Path) -> impl FnOnce(io::Error) -> Failure {
    move |error| {
        Code::Io.because(format!(
            "cannot {verb} {}: {error} — check that path and its permissions",
            path.display()
        ))
    }
}
