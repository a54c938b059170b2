//! The local socket: a Unix socket, or on Windows a named pipe whose name is in a marker file.

use std::{
    fs::{self, File, TryLockError},
    io,
    path::{Path, PathBuf},
    time::{Duration, Instant},
};

pub use interprocess::local_socket::Stream;
use interprocess::local_socket::{ListenerOptions, prelude::*, tokio::Listener};
pub use platform::connect;

use crate::home::open_private;

/// Chrome kills a host that is still running two seconds after its port closed.
const PREDECESSOR_WAIT: Duration = Duration::from_millis(2500);
const LOCK_RETRY: Duration = Duration::from_millis(5);

/// The right to listen on a path. The socket is removed before the right is given up.
pub struct Claim {
    path: PathBuf,
    _lock: File,
}

impl Claim {
    /// `None` if another host keeps the path.
    pub async fn take(path: PathBuf) -> io::Result<Option<Self>> {
        let lock = open_private(&path.with_extension("lock"))?;
        let deadline = Instant::now() + PREDECESSOR_WAIT;
        loop {
            match lock.try_lock() {
                Ok(()) => return Ok(Some(Self { path, _lock: lock })),
                Err(TryLockError::Error(error)) => return Err(error),
                Err(TryLockError::WouldBlock) if Instant::now() > deadline => return Ok(None),
                Err(TryLockError::WouldBlock) => tokio::time::sleep(LOCK_RETRY).await,
            }
        }
    }

    /// Listens, in place of any socket that a killed host left.
    pub fn listen(&self) -> io::Result<Listener> {
        match fs::remove_file(&self.path) {
            Err(error) if error.kind() != io::ErrorKind::NotFound => Err(error),
            _ => platform::listen(&self.path),
        }
    }
}

impl Drop for Claim {
    fn drop(&mut self) {
        // Callers and the next host cope with a socket that stays.
        fs::remove_file(&self.path).ok();
    }
}

#[cfg(unix)]
mod platform {
    use std::os::{
        fd::AsRawFd,
        unix::{fs::PermissionsExt, net::SocketAddr},
    };

    use interprocess::local_socket::{GenericFilePath, Name};

    use super::*;

    /// Connects to a host's socket. Calls on the stream block.
    pub fn connect(path: &Path) -> io::Result<Stream> {
        with_address(path, Stream::connect)
    }

    pub fn listen(path: &Path) -> io::Result<Listener> {
        let owner_only = |path, mode| fs::set_permissions(path, fs::Permissions::from_mode(mode));
        // The folder keeps others out until the socket has its own mode.
        path.parent().map_or(Ok(()), |folder| owner_only(folder, 0o700))?;
        let listener = with_address(path, |name| {
            ListenerOptions::new().name(name).reclaim_name(false).create_tokio()
        })?;
        owner_only(path, 0o600)?;
        Ok(listener)
    }

    /// An address holds about 100 bytes. Linux reaches a longer path through its open folder.
    fn with_address<T>(path: &Path, act: impl FnOnce(Name) -> io::Result<T>) -> io::Result<T> {
        if SocketAddr::from_pathname(path).is_ok() {
            return act(path.to_fs_name::<GenericFilePath>()?);
        }
        let (true, Some(folder), Some(file)) =
            (cfg!(target_os = "linux"), path.parent(), path.file_name())
        else {
            let advice = "the path is too long for a socket; set REINS_HOME to a shorter one";
            return Err(io::Error::new(io::ErrorKind::InvalidInput, advice));
        };
        let folder = File::open(folder)?;
        let short = Path::new("/proc/self/fd").join(folder.as_raw_fd().to_string()).join(file);
        act(short.to_fs_name::<GenericFilePath>()?)
    }
}

#[cfg(windows)]
mod platform {
    use interprocess::{
        local_socket::GenericNamespaced,
        os::windows::{local_socket::ListenerOptionsExt, security_descriptor::SecurityDescriptor},
    };

    use super::*;

    /// Connects to a host's pipe. Calls on the stream block.
    pub fn connect(marker: &Path) -> io::Result<Stream> {
        Stream::connect(fs::read_to_string(marker)?.to_ns_name::<GenericNamespaced>()?)
    }

    pub fn listen(marker: &Path) -> io::Result<Listener> {
        // Pipes share one namespace, where another user could take a name that they can guess.
        let name = format!("reins-{}", uuid::Uuid::new_v4());
        let owner_only = SecurityDescriptor::deserialize(widestring::u16cstr!("D:P(A;;GA;;;OW)"))?;
        let listener = ListenerOptions::new()
            .name(name.as_str().to_ns_name::<GenericNamespaced>()?)
            .security_descriptor(owner_only)
            .create_tokio()?;
        fs::write(marker, name)?;
        Ok(listener)
    }
}
