//! One open page: pairs it, keeps it up to date and passes its orders on.

use std::{future, sync::Arc, time::Duration};

use axum::extract::ws::{Message, WebSocket};
use reins_shared::dashboard::{FromPage, Pairing, ToPage};
use tokio::{task::spawn_blocking, time::timeout};

use super::{Dashboard, activity::Cursor, orders, pairing::Verdict};

const HELLO_TIMEOUT: Duration = Duration::from_secs(10);

/// Each method gives `None` once the page has gone, or has said what it should not.
struct Page(WebSocket);

pub async fn attend(socket: WebSocket, dashboard: Arc<Dashboard>) {
    let mut page = Page(socket);
    if page.admit(&dashboard).await.is_some() {
        page.follow(&dashboard).await;
    }
}

impl Page {
    async fn send(&mut self, message: ToPage) -> Option<()> {
        self.0.send(Message::text(serde_json::to_string(&message).ok()?)).await.ok()
    }

    async fn receive(&mut self) -> Option<FromPage> {
        loop {
            match self.0.recv().await?.ok()? {
                Message::Ping(_) | Message::Pong(_) => {}
                message => return serde_json::from_slice(&message.into_data()).ok(),
            }
        }
    }

    async fn admit(&mut self, dashboard: &Dashboard) -> Option<()> {
        let FromPage::Hello { credential } =
            timeout(HELLO_TIMEOUT, self.receive()).await.ok()??
        else {
            return None;
        };
        let verdict = match credential {
            Some(credential) => dashboard.pairer.recognise(credential),
            None => self.pair(dashboard).await?,
        };
        match verdict {
            Ok(credential) => {
                let context = &dashboard.browsers.context;
                let session = context.credentials.session.clone();
                let is_forwarded = context.socket.is_some();
                self.send(ToPage::Paired(Pairing { credential, session, is_forwarded })).await
            }
            Err(why) => self.send(ToPage::Refused(why.to_string())).await.and(None),
        }
    }

    async fn pair(&mut self, dashboard: &Dashboard) -> Option<Verdict> {
        let attempt = match dashboard.pairer.begin().await {
            Ok(attempt) => attempt,
            Err(why) => return Some(Err(why)),
        };
        self.send(ToPage::Code(attempt.code.clone())).await?;
        tokio::select! {
            verdict = attempt.verdict() => Some(verdict),
            _ = self.receive() => None,
        }
    }

    async fn follow(&mut self, dashboard: &Dashboard) -> Option<()> {
        let mut browsers = dashboard.browsers.subscribe();
        browsers.mark_changed();
        let mut activity = dashboard.activity.clone();
        let mut cursor = Cursor::default();
        let mut _focus = None;
        loop {
            let is_behind = !activity.borrow_and_update().is_read_by(&cursor);
            tokio::select! {
                // A long backlog of activity holds up nothing else.
                biased;
                message = self.receive() => match message? {
                    FromPage::Focus(has_it) => _focus = has_it.then(|| dashboard.browsers.focus()),
                    FromPage::Order { browser, order } => {
                        let browsers = dashboard.browsers.clone();
                        let done = spawn_blocking(move || orders::carry_out(&browsers, &browser, order));
                        self.send(ToPage::Done(done.await.ok()?)).await?;
                    }
                    FromPage::Hello { .. } => return None,
                },
                changed = browsers.changed() => {
                    changed.ok()?;
                    let all = browsers.borrow_and_update().values().cloned().collect();
                    self.send(ToPage::Browsers(all)).await?;
                }
                () = future::ready(()), if is_behind => {
                    let batch = activity.borrow().next_batch(&mut cursor);
                    self.send(batch).await?;
                }
                changed = activity.changed() => changed.ok()?,
            }
        }
    }
}
