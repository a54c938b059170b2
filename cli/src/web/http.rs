//! The HTTP server: the page's files, its WebSocket, and the checks in front of both.

use std::{io, net::SocketAddr, sync::Arc};

use axum::{
    Router,
    extract::{Request, State, WebSocketUpgrade},
    http::{HeaderMap, HeaderValue, StatusCode, Uri, header},
    middleware::{self, Next},
    response::{IntoResponse, Response},
    routing::get,
};
use reins_shared::dashboard::PATH;

use super::{Dashboard, page};
use crate::embedded::DASHBOARD;

const MAX_MESSAGE_BYTES: usize = 64 << 10;
const SAFETY_HEADERS: [(&str, &str); 7] = [
    (
        "content-security-policy",
        "default-src 'none'; script-src 'self' 'wasm-unsafe-eval'; style-src 'self'; \
         img-src 'self'; connect-src 'self'; base-uri 'none'; form-action 'none'; \
         frame-ancestors 'none'; require-trusted-types-for 'script'",
    ),
    ("cache-control", "no-store"),
    ("cross-origin-opener-policy", "same-origin"),
    ("cross-origin-resource-policy", "same-origin"),
    ("referrer-policy", "same-origin"),
    ("x-content-type-options", "nosniff"),
    ("x-frame-options", "DENY"),
];

pub fn serve(listener: std::net::TcpListener, dashboard: Dashboard) -> io::Result<()> {
    let app = Router::new()
        .route(PATH, get(live))
        .fallback(get(file))
        .layer(middleware::from_fn_with_state(listener.local_addr()?, screen))
        .with_state(Arc::new(dashboard));
    listener.set_nonblocking(true)?;
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    runtime.block_on(async { axum::serve(tokio::net::TcpListener::from_std(listener)?, app).await })
}

async fn screen(State(address): State<SocketAddr>, request: Request, next: Next) -> Response {
    let mut response = if is_ours(request.headers(), address) {
        next.run(request).await
    } else {
        (StatusCode::FORBIDDEN, "Open the address that `reins web` printed.\n").into_response()
    };
    for (name, value) in SAFETY_HEADERS {
        response.headers_mut().insert(name, HeaderValue::from_static(value));
    }
    response
}

/// `Host` defeats DNS rebinding, and `Origin` every other site's scripts.
fn is_ours(headers: &HeaderMap, address: SocketAddr) -> bool {
    let Some(host) = headers.get(header::HOST).and_then(|host| host.to_str().ok()) else {
        return false;
    };
    let names = [address.to_string(), format!("localhost:{}", address.port())];
    names.iter().any(|name| name.strip_suffix(":80").unwrap_or(name) == host)
        && headers.get(header::ORIGIN).is_none_or(|origin| *origin == format!("http://{host}"))
}

async fn live(
    State(dashboard): State<Arc<Dashboard>>,
    headers: HeaderMap,
    upgrade: WebSocketUpgrade,
) -> Response {
    if !headers.contains_key(header::ORIGIN) {
        return StatusCode::FORBIDDEN.into_response();
    }
    let upgrade = upgrade.max_message_size(MAX_MESSAGE_BYTES).max_frame_size(MAX_MESSAGE_BYTES);
    upgrade.on_upgrade(|socket| page::attend(socket, dashboard))
}

async fn file(uri: Uri) -> Response {
    let wanted = uri.path().strip_prefix('/').filter(|name| !name.is_empty());
    let wanted = wanted.unwrap_or("index.html");
    match DASHBOARD.iter().find(|(name, _)| *name == wanted) {
        Some((name, content)) => {
            let kind = mime_guess::from_path(name).first_or_octet_stream().to_string();
            ([(header::CONTENT_TYPE, kind)], *content).into_response()
        }
        None => StatusCode::NOT_FOUND.into_response(),
    }
}
