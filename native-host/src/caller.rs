//! One connection to the socket: a request goes up, its response comes down, and so on in turn.

use std::{future, time::Duration};

use interprocess::local_socket::tokio::Stream;
use reins_shared::{
    failure::Failure,
    wire::{Connection, Response, ToWorker, WARNING_MARK},
};
use tokio::{
    io::{self, AsyncBufReadExt, AsyncWriteExt, BufReader},
    sync::mpsc,
};

use crate::request::{BadRequest, RequestReader};

/// How long a refused caller may go on writing. Hanging up sooner would hide the refusal from a
/// caller that reads only once it has written.
const DRAIN_TIME: Duration = Duration::from_secs(2);

/// A chunk of a response.
pub struct Piece {
    pub text: String,
    pub last: bool,
    pub warning: Option<String>,
    pub watched: bool,
}

impl Piece {
    /// Its frames, as one buffer so that a small response wakes the caller once.
    fn frames(&self) -> Vec<u8> {
        let mut frames = Vec::with_capacity(self.text.len() + 8);
        let mut push = |body: &[u8]| {
            frames.extend((body.len() as u32).to_le_bytes());
            frames.extend(body);
        };
        if let Some(warning) = &self.warning {
            push(&[&[WARNING_MARK], warning.as_bytes()].concat());
        }
        if !self.text.is_empty() {
            push(self.text.as_bytes());
        }
        if self.last {
            push(&[]);
        }
        frames
    }
}

pub struct Caller {
    connection: Connection,
    stream: BufReader<Stream>,
    worker: mpsc::Sender<ToWorker>,
    pieces: mpsc::UnboundedReceiver<Piece>,
    /// The worker has a whole request, and has not begun its response.
    is_unanswered: bool,
    /// The worker holds something for this connection. Otherwise its end is not worth a message.
    is_watched: bool,
}

impl Caller {
    pub fn new(
        connection: Connection,
        stream: Stream,
        worker: mpsc::Sender<ToWorker>,
        pieces: mpsc::UnboundedReceiver<Piece>,
    ) -> Self {
        let stream = BufReader::new(stream);
        Self { connection, stream, worker, pieces, is_unanswered: false, is_watched: false }
    }

    /// Serves until the caller hangs up or sends a bad frame, and says if it went unanswered.
    pub async fn serve(mut self) -> (Connection, bool) {
        let ending = loop {
            if let Err(ending) = self.exchange().await {
                break ending;
            }
        };
        let connection = self.connection;
        if self.is_watched {
            self.tell_worker(ToWorker::Closed { connection }).await.ok();
        }
        if let BadRequest::Refused(failure) = ending {
            refuse(self.stream.into_inner(), failure).await.ok();
        }
        (connection, self.is_unanswered)
    }

    async fn exchange(&mut self) -> Result<(), BadRequest> {
        let connection = self.connection;
        let mut request = RequestReader::start(&mut self.stream).await?;
        loop {
            let (text, last) = request.next(&mut self.stream).await?;
            self.is_watched = true;
            self.tell_worker(ToWorker::Chunk { connection, text, last }).await?;
            if last {
                break;
            }
        }
        self.is_unanswered = true;
        loop {
            let piece = tokio::select! {
                piece = self.pieces.recv() => piece.ok_or(BadRequest::Cut)?,
                () = hung_up(&mut self.stream) => return Err(BadRequest::Cut),
            };
            self.is_unanswered = false;
            self.stream.write_all(&piece.frames()).await?;
            if piece.last {
                self.is_watched = piece.watched;
                return Ok(());
            }
            self.tell_worker(ToWorker::Continue { connection }).await?;
        }
    }

    async fn tell_worker(&self, message: ToWorker) -> Result<(), BadRequest> {
        self.worker.send(message).await.map_err(|_| BadRequest::Cut)
    }
}

/// Ends when the caller does. A request that was sent early stays in the buffer until its turn.
async fn hung_up(stream: &mut BufReader<Stream>) {
    if stream.fill_buf().await.is_ok_and(|early| !early.is_empty()) {
        future::pending().await
    }
}

/// Answers with an error, and hangs up.
pub async fn refuse(mut stream: Stream, failure: Failure) -> io::Result<()> {
    let text = serde_json::to_string(&Response::Error(failure))?;
    let answer = async {
        stream
            .write_all(&Piece { text, last: true, warning: None, watched: false }.frames())
            .await?;
        io::copy(&mut stream, &mut io::sink()).await.map(drop)
    };
    tokio::time::timeout(DRAIN_TIME, answer).await?
}
