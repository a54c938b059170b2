//! A line of the audit log.

use reins_shared::audit::{Entry, OK};
use sycamore::{prelude::*, web::tags::*};

use crate::clock::moment;

/// One line high. Each page's style sheet chooses the columns that it has room for.
pub fn line(entry: &Entry) -> HtmlLi {
    let result = match entry.outcome.as_str() {
        OK => "ok",
        _ if entry.is_denied() => "refused",
        _ => "failed",
    };
    let cell = |class: &'static str, text: String| {
        // Isolated, so that a column that clips on its left keeps the text's order.
        span().class(class).title(text.clone()).children(bdi().children(text))
    };
    let error = (entry.outcome != OK).then(|| entry.outcome.replace('_', " "));
    let optional = |text: &Option<String>| text.clone().unwrap_or_default();
    li().class("entry").attr("data-result", result).children((
        cell("time", moment(entry.time)),
        cell("caller", entry.caller.clone()),
        cell("session", optional(&entry.session)),
        cell("command", entry.command.clone()),
        cell("site", optional(&entry.host)),
        cell("tier", entry.tier.map(|tier| tier.to_string()).unwrap_or_default()),
        cell("detail", optional(&entry.detail.clone().or(error))),
        span().class("result").title(entry.outcome.clone()).children(result),
    ))
}
