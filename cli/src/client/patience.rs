//! A stream that waits until a deadline, and shows a person at a terminal that it is waiting.

use std::{
    io::{self, ErrorKind, IsTerminal, Read, Write},
    time::{Duration, Instant},
};

use interprocess::local_socket::traits::Stream as _;
use reins_host::Stream;

const TICK: Duration = Duration::from_millis(500);

pub struct Patient {
    stream: Stream,
    started: Instant,
    limit: Duration,
    /// What to call the wait, if it is one to show.
    label: Option<&'static str>,
    /// The width of the progress line now on the terminal.
    shown: usize,
}

impl Patient {
    pub fn new(stream: Stream) -> io::Result<Self> {
        // Windows' named pipes have no timeouts. The worker's own still applies there.
        if cfg!(unix) {
            stream.set_recv_timeout(Some(TICK))?;
            stream.set_send_timeout(Some(TICK))?;
        }
        Ok(Self { stream, started: Instant::now(), limit: Duration::ZERO, label: None, shown: 0 })
    }

    pub fn begin(&mut self, limit: Duration, label: Option<&'static str>) {
        (self.started, self.limit, self.label) = (Instant::now(), limit, label);
    }

    pub fn finish(&mut self) {
        if self.shown > 0 {
            drop(write!(io::stderr(), "\r{:1$}\r", "", self.shown));
            self.shown = 0;
        }
    }

    fn persist<T>(
        &mut self,
        mut attempt: impl FnMut(&mut Stream) -> io::Result<T>,
    ) -> io::Result<T> {
        loop {
            match attempt(&mut self.stream) {
                Err(error)
                    if matches!(error.kind(), ErrorKind::WouldBlock | ErrorKind::TimedOut) => {}
                result => return result,
            }
            let waited = self.started.elapsed();
            if waited >= self.limit {
                return Err(ErrorKind::TimedOut.into());
            }
            if let (Some(label), seconds @ 1..) = (self.label, waited.as_secs())
                && io::stderr().is_terminal()
            {
                let line = format!("{label}: waiting, {seconds} s");
                drop(write!(io::stderr(), "\r{line}"));
                self.shown = line.len();
            }
        }
    }
}

impl Read for Patient {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.persist(|stream| stream.read(buffer))
    }
}

impl Write for Patient {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.persist(|stream| stream.write(bytes))
    }

    fn flush(&mut self) -> io::Result<()> {
        self.stream.flush()
    }
}
