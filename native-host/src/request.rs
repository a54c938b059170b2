//! Cuts a request's frame into chunks as it arrives, so that no more than one is ever held.

use std::{io, mem};

use reins_shared::{
    failure::{Code, Failure},
    wire::{CHUNK_BYTES, MAX_REQUEST_BYTES},
};
use tokio::io::{AsyncRead, AsyncReadExt};

#[derive(Debug)]
pub enum BadRequest {
    /// The caller hung up.
    Cut,
    Refused(Failure),
}

impl From<io::Error> for BadRequest {
    fn from(_: io::Error) -> Self {
        Self::Cut
    }
}

pub struct RequestReader {
    unread: usize,
    /// The start of a character that the last chunk would have split.
    held: Vec<u8>,
}

impl RequestReader {
    /// Reads the frame's length.
    pub async fn start(input: &mut (impl AsyncRead + Unpin)) -> Result<Self, BadRequest> {
        let unread = input.read_u32_le().await? as usize;
        if unread > MAX_REQUEST_BYTES {
            return Err(BadRequest::Refused(Code::TooLarge.because(format!(
                "the request has {unread} bytes and the limit is {} MiB — send less at once",
                MAX_REQUEST_BYTES >> 20
            ))));
        }
        Ok(Self { unread, held: Vec::new() })
    }

    /// The next chunk, and whether it is the last.
    pub async fn next(
        &mut self,
        input: &mut (impl AsyncRead + Unpin),
    ) -> Result<(String, bool), BadRequest> {
        let mut bytes = mem::take(&mut self.held);
        let wanted = self.unread.min(CHUNK_BYTES - bytes.len());
        bytes.reserve_exact(wanted);
        if input.take(wanted as u64).read_to_end(&mut bytes).await? < wanted {
            return Err(BadRequest::Cut);
        }
        self.unread -= wanted;
        let last = self.unread == 0;
        if !last
            && let Err(error) = str::from_utf8(&bytes)
            && error.error_len().is_none()
        {
            self.held = bytes.split_off(error.valid_up_to());
        }
        let text = String::from_utf8(bytes).map_err(|_| {
            BadRequest::Refused(
                Code::Usage.because("the request is not UTF-8 — send JSON text in one frame"),
            )
        })?;
        Ok((text, last))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    async fn read(length: usize, body: &[u8]) -> Result<Vec<String>, BadRequest> {
        let frame = [&(length as u32).to_le_bytes(), body].concat();
        let mut input = frame.as_slice();
        let mut request = RequestReader::start(&mut input).await?;
        let mut chunks = Vec::new();
        loop {
            let (text, last) = request.next(&mut input).await?;
            chunks.push(text);
            if last {
                return Ok(chunks);
            }
        }
    }

    #[tokio::test]
    async fn characters_stay_whole_across_chunks() {
        for padding in ["", "a", "aa", "aaa"] {
            let text = format!("{padding}{}", "𝄞".repeat(CHUNK_BYTES));
            let chunks = read(text.len(), text.as_bytes()).await.unwrap();
            assert_eq!(chunks.concat(), text);
            assert!(chunks.iter().all(|chunk| chunk.len() <= CHUNK_BYTES));
        }
    }

    #[tokio::test]
    async fn bad_frames_never_reach_their_last_chunk() {
        let code = |read| match read {
            Err(BadRequest::Refused(Failure { code, .. })) => Some(code),
            _ => None,
        };
        assert_eq!(code(read(MAX_REQUEST_BYTES + 1, b"").await), Some(Code::TooLarge));
        assert_eq!(code(read(2, b"a\xff").await), Some(Code::Usage));
        assert_eq!(code(read(2, b"a\xe2").await), Some(Code::Usage));
        assert!(matches!(read(3, b"ab").await, Err(BadRequest::Cut)));
    }
}
