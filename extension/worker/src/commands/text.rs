//! `text`: what a page and its frames say.

use reins_shared::{command::Text, failure::Outcome, reply::Reply, text::split_at_chars};

use super::snapshot::is_empty_blank;
use crate::{
    gate::Permit,
    page::{
        self,
        frames::{self, Children},
        locate, markdown,
        protocol::{self, Id, Part},
    },
    waiting,
};

const FRAME_PATIENCE_MS: u32 = 3000;

/// A document's parts, with each frame's own in its place.
async fn collect(permit: &Permit, root: Option<Id>, args: &Text) -> Outcome<Vec<Part>> {
    let parts = match args.markdown {
        _ if is_empty_blank(permit) => Vec::new(),
        true => page::call(permit, &protocol::Outline { root }).await?,
        false => page::call(permit, &protocol::Text { root }).await?,
    };
    if !parts.iter().any(|part| matches!(part, Part::Frame(_))) {
        return Ok(parts);
    }
    let children = Children::of(permit).await?;
    let mut all = Vec::new();
    for part in parts {
        let Part::Frame(element) = part else {
            all.push(part);
            continue;
        };
        let inside = async { Box::pin(collect(&children.readable(element)?, None, args)).await };
        let inside =
            waiting::within(FRAME_PATIENCE_MS, inside).await.unwrap_or(Err(Permit::page_changed()));
        all.push(Part::Open(vec!["p".into()]));
        all.extend(inside.unwrap_or_else(|why| vec![Part::Text(frames::placeholder(&why))]));
        all.push(Part::Close);
    }
    permit.check()?;
    Ok(all)
}

fn join(parts: Vec<Part>) -> String {
    parts.into_iter().fold(String::new(), |text, part| match part {
        Part::Text(more) if text.is_empty() => more,
        Part::Text(more) => text + &more,
        _ if text.is_empty() || text.ends_with('\n') => text,
        _ => text + "\n",
    })
}

pub async fn text(top: &Permit, args: &Text) -> Outcome<Reply> {
    let (permit, root) = locate::scope(top, &args.target).await?;
    let parts = collect(&permit, root, args).await?;
    let whole = if args.markdown { markdown::write(parts) } else { join(parts) };
    let offset = args.offset.unwrap_or(0);
    let (_, rest) = split_at_chars(&whole, offset);
    let (text, beyond) = args.cap.chars().map_or((rest, ""), |cap| split_at_chars(rest, cap));
    Ok(Reply::Text {
        text: text.into(),
        truncated: !beyond.is_empty(),
        total_chars: whole.chars().count(),
        next_offset: (!beyond.is_empty()).then(|| offset + text.chars().count()),
    })
}
