//! The files that uploads and captures may use.

use std::{
    fs::File,
    io::{self, ErrorKind},
    path::{self, Path, PathBuf},
};

use cap_std::fs::{Dir, OpenOptions};
use reins_host::{Home, io_failure};
use reins_shared::failure::{Code, Failure, Outcome};

pub enum Disk {
    Whole,
    /// One folder, which neither `..` nor a link can leave. `names` are its absolute spellings.
    Within {
        folder: Dir,
        names: [PathBuf; 2],
    },
    None,
}

impl Disk {
    pub fn within(path: &Path) -> Outcome<Self> {
        let open = || {
            let folder = Dir::open_ambient_dir(path, cap_std::ambient_authority())?;
            Ok(Self::Within { folder, names: [path::absolute(path)?, path.canonicalize()?] })
        };
        open().map_err(io_failure("open", path))
    }

    /// The folder for captures that were given no path.
    pub fn captures(&self) -> Outcome<PathBuf> {
        match self {
            Self::Whole => Home::locate()?.screenshots(),
            Self::Within { .. } => Ok(PathBuf::new()),
            Self::None => Err(no_files()),
        }
    }

    pub fn open(&self, path: &Path) -> Outcome<File> {
        match self {
            Self::Whole => File::open(path).map_err(io_failure("read", path)),
            _ => Ok(self.confined("read", path, OpenOptions::new().read(true))?.0),
        }
    }

    /// Creates an owner-only file, or empties an existing one. Also returns its absolute path.
    pub fn create(&self, path: &Path) -> Outcome<(File, PathBuf)> {
        let (mut plain, mut confined) = (File::options(), OpenOptions::new());
        #[cfg(unix)]
        {
            std::os::unix::fs::OpenOptionsExt::mode(&mut plain, 0o600);
            cap_std::fs::OpenOptionsExt::mode(&mut confined, 0o600);
        }
        let Self::Whole = self else {
            return self.confined("write", path, confined.write(true).create(true).truncate(true));
        };
        let file = plain.write(true).create(true).truncate(true).open(path);
        file.and_then(|file| Ok((file, path::absolute(path)?))).map_err(io_failure("write", path))
    }

    fn confined(&self, verb: &str, path: &Path, options: &OpenOptions) -> Outcome<(File, PathBuf)> {
        let Self::Within { folder, names: names @ [root, _] } = self else {
            return Err(no_files());
        };
        let inside = names.iter().find_map(|name| path.strip_prefix(name).ok()).unwrap_or(path);
        match folder.open_with(inside, options) {
            Ok(file) => Ok((file.into_std(), root.join(inside))),
            Err(error) if is_escape(&error) => Err(Code::Unauthorized.because(format!(
                "{} is outside the --files folder — use a path under {}",
                path.display(),
                root.display()
            ))),
            Err(error) => Err(io_failure(verb, path)(error)),
        }
    }
}

/// The library's own refusal, as opposed to the system's.
fn is_escape(error: &io::Error) -> bool {
    error.kind() == ErrorKind::PermissionDenied && error.raw_os_error().is_none()
}

fn no_files() -> Failure {
    Code::Unauthorized.because(
        "this server reads and writes no files — ask the user to start it as `reins mcp --files DIR`",
    )
}
