//! `reins web`: serves the dashboard on loopback. It decides nothing, and holds no more power than
//! its caller's token.

mod activity;
mod browsers;
mod http;
mod orders;
mod page;
mod pairing;

use std::{
    net::{Ipv4Addr, SocketAddr, TcpListener},
    sync::Arc,
};

use clap::Args;
use reins_host::Home;
use reins_shared::failure::{Code, Outcome};
use serde_json::json;
use tokio::sync::watch;

use self::{activity::Log, browsers::Browsers, pairing::Pairer};
use crate::{context::Context, output};

#[derive(Debug, Args)]
pub struct Web {
    /// Open the page in your default browser
    #[arg(long)]
    open: bool,
    /// A loopback address and port, or just a port [default: a free port on 127.0.0.1]
    #[arg(long, value_name = "ADDR", value_parser = loopback)]
    listen: Option<SocketAddr>,
}

/// What every open page shares.
struct Dashboard {
    browsers: Arc<Browsers>,
    activity: watch::Receiver<Log>,
    pairer: Arc<Pairer>,
}

pub fn run(web: &Web, context: Context) -> Outcome<()> {
    let wanted = web.listen.unwrap_or((Ipv4Addr::LOCALHOST, 0).into());
    let cannot_listen = |error| {
        Code::Io.because(format!("cannot listen on {wanted}: {error} — choose another --listen"))
    };
    let listener = TcpListener::bind(wanted).map_err(cannot_listen)?;
    let address = listener.local_addr().map_err(cannot_listen)?;

    let (home, json) = (Home::locate()?, context.json);
    let browsers = Browsers::watch(context, &home, address.port())?;
    let activity = activity::follow(&home, browsers.clone());
    let dashboard = Dashboard { browsers, activity, pairer: Pairer::at_terminal(json) };

    let url = format!("http://{address}");
    output::emit(json, &json!({ "url": url }), |out| writeln!(out, "{url}"))?;
    if web.open
        && let Err(error) = open::that_detached(&url)
    {
        output::warn(&format!("cannot open a browser: {error} — open the address yourself"));
    }
    http::serve(listener, dashboard).map_err(cannot_listen)
}

fn loopback(text: &str) -> Result<SocketAddr, String> {
    let port = text.strip_prefix("localhost:").unwrap_or(text).parse::<u16>();
    let address = port.map(|port| (Ipv4Addr::LOCALHOST, port).into()).or_else(|_| text.parse());
    address.ok().filter(|address: &SocketAddr| address.ip().is_loopback()).ok_or_else(|| {
        "the dashboard is served on loopback only — use an address such as 127.0.0.1:7000".into()
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_loopback_is_listened_on() {
        for good in ["7000", "localhost:7000", "127.0.0.2:7000", "[::1]:7000"] {
            assert_eq!(loopback(good).unwrap().port(), 7000, "{good}");
        }
        for bad in ["0.0.0.0:7000", "[::]:7000", "192.0.2.1:7000", "example.com:7000", "70000", ""]
        {
            assert!(loopback(bad).is_err(), "{bad}");
        }
    }
}
