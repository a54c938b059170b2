//! A frame's chunks add up to its text, or it is refused before its last chunk.
#![no_main]

use futures_util::FutureExt;
use reins_host::{BadRequest, RequestReader};
use reins_shared::wire::{self, CHUNK_BYTES, Request};

async fn read(mut input: &[u8]) -> Result<String, BadRequest> {
    let mut request = RequestReader::start(&mut input).await?;
    let mut text = String::new();
    loop {
        let (chunk, last) = request.next(&mut input).await?;
        assert!(chunk.len() <= CHUNK_BYTES);
        text += &chunk;
        if last {
            return Ok(text);
        }
    }
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    drop(read(bytes).now_or_never());
    drop(serde_json::from_slice::<Request>(bytes));

    // The padding puts the end of a chunk inside the fuzzer's bytes.
    let body = [&vec![b' '; CHUNK_BYTES - bytes.len().min(CHUNK_BYTES) / 2], bytes].concat();
    let frame = [&(body.len() as u32).to_le_bytes(), body.as_slice()].concat();
    let text = read(&frame).now_or_never().expect("a slice never waits").ok();
    assert_eq!(text.as_deref(), str::from_utf8(&body).ok());
    if let Some(text) = text {
        assert_eq!(wire::chunks(&text).map(|(chunk, _)| chunk).collect::<String>(), text);
    }
});
