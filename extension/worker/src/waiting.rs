//! Waiting on conditions, with bounds.

use std::pin::pin;

use event_listener::Event;
use futures_util::{
    FutureExt,
    future::{Either, select},
};
pub use wasm_bindgen_futures::spawn_local as spawn;

static SOMETHING_HAPPENED: Event = Event::new();

/// Has everything in [`until`] look again. Every browser event ends with this.
pub fn wake() {
    SOMETHING_HAPPENED.notify(usize::MAX);
}

pub async fn next_event() {
    SOMETHING_HAPPENED.listen().await;
}

pub async fn until(mut holds: impl FnMut() -> bool) {
    while !holds() {
        next_event().await;
    }
}

pub async fn sleep(ms: u32) {
    // A longer delay would overflow the timer and fire at once.
    gloo_timers::future::TimeoutFuture::new(ms.min(i32::MAX.unsigned_abs())).await;
}

/// The work's result, unless `interruption` ends first.
pub async fn unless<T>(interruption: impl Future, work: impl Future<Output = T>) -> Option<T> {
    match select(pin!(work), pin!(interruption)).await {
        Either::Left((result, _)) => Some(result),
        Either::Right(_) => None,
    }
}

pub async fn within<T>(ms: u32, work: impl Future<Output = T>) -> Option<T> {
    unless(sleep(ms), work).await
}

/// Whether the condition came to hold in time.
pub async fn soon(ms: u32, holds: impl FnMut() -> bool) -> bool {
    within(ms, until(holds)).await.is_some()
}

/// Work that runs to its end even if whoever awaits it gives up.
pub fn uninterrupted<T: 'static>(
    work: impl Future<Output = T> + 'static,
) -> impl Future<Output = T> {
    let (sender, receiver) = futures_channel::oneshot::channel();
    spawn(work.map(|result| drop(sender.send(result))));
    async {
        match receiver.await {
            Ok(result) => result,
            Err(_) => std::future::pending().await,
        }
    }
}

/// Runs a function when dropped, which is how a command that timed out tidies up.
pub struct Finally<F: FnMut()>(pub F);

impl<F: FnMut()> Drop for Finally<F> {
    fn drop(&mut self) {
        (self.0)();
    }
}
