//! `snapshot`: the lines of a page and of its frames, under one cap.

use std::{cell::RefCell, rc::Rc};

use reins_shared::{
    command::{self, Ref},
    failure::Outcome,
    policy::Tier,
    reply::{RefInfo, Reply, Snapshot},
    state::Asker,
    text::shortened,
};

use crate::{
    gate::Permit,
    page::{
        self,
        frames::{self, Children},
        lines::{self, Shown},
        locate,
        protocol::{self, Id, Line, Lines},
        refs,
    },
    tabs::{Document, Surface},
    waiting,
};

/// Room kept for the line that says how to go on.
const NOTE_CHARS: usize = 70;
const MAX_INDENT: usize = 20;
const FRAME_PATIENCE_MS: u32 = 3000;
const MAX_BASELINES: usize = 4;

/// Each recent caller's last snapshot of a tab, for `--diff`.
#[derive(Default)]
pub struct Baselines(RefCell<Vec<Baseline>>);

struct Baseline {
    asker: Asker,
    documents: Vec<Rc<Document>>,
    lines: Vec<Shown>,
    is_cut: bool,
}

/// A snapshot as it is being put together.
struct Sheet<'a> {
    op: protocol::Snapshot<'a>,
    /// Characters left under the cap.
    room: Option<usize>,
    content: String,
    lines: Vec<Shown>,
    refs: Vec<RefInfo>,
    documents: Vec<Rc<Document>>,
    /// The first line that did not fit.
    next: Option<Ref>,
}

impl<'a> Sheet<'a> {
    fn new(op: protocol::Snapshot<'a>) -> Self {
        let room = op.budget.map(|cap| cap.saturating_sub(NOTE_CHARS));
        let (content, lines, refs, documents) = Default::default();
        Self { op, room, content, lines, refs, documents, next: None }
    }

    async fn fetch(&self, permit: &Permit, root: Option<Id>, from: Option<Id>) -> Outcome<Lines> {
        if is_empty_blank(permit) {
            return Ok(Lines { url: "about:blank".into(), ..Lines::default() });
        }
        page::call(permit, &protocol::Snapshot { root, from, budget: self.room, ..self.op.clone() })
            .await
    }

    async fn add_document(&mut self, permit: &Permit, found: Lines, depth: usize) -> Outcome<()> {
        self.documents.push(permit.document().clone());
        let has_frames = found.lines.iter().any(Line::is_frame);
        let children = if has_frames { Some(Children::of(permit).await?) } else { None };
        for line in found.lines {
            let depth = depth + line.depth;
            match children.as_ref().filter(|_| line.is_frame()) {
                Some(children) => Box::pin(self.add_frame(permit, line, children, depth)).await?,
                None => self.add_line(lines::show(permit, &line), line, depth),
            }
            if self.next.is_some() {
                return Ok(());
            }
        }
        self.next = found.next.map(|id| refs::name(permit, id));
        Ok(())
    }

    async fn add_frame(
        &mut self,
        parent: &Permit,
        line: Line,
        children: &Children,
        depth: usize,
    ) -> Outcome<()> {
        let inside = async {
            let frame = children.readable(line.id)?;
            let found = waiting::within(FRAME_PATIENCE_MS, self.fetch(&frame, None, None)).await;
            Outcome::Ok((found.ok_or_else(Permit::page_changed)??, frame))
        };
        let inside = inside.await;
        let mut shown = lines::show(parent, &line);
        match &inside {
            Ok((found, _)) if found.lines.is_empty() && self.op.find.is_some() => return Ok(()),
            Ok(_) => {}
            Err(why) => shown.text = format!("{} {}", shown.text, frames::placeholder(why)),
        }
        self.add_line(shown, line, depth);
        match inside {
            Ok((found, frame)) if self.next.is_none() => {
                self.add_document(&frame, found, depth + 1).await
            }
            _ => Ok(()),
        }
    }

    fn add_line(&mut self, mut shown: Shown, line: Line, depth: usize) {
        let indent = "  ".repeat(depth.min(MAX_INDENT));
        if let Some(room) = &mut self.room {
            let size = indent.len() + shown.text.chars().count() + 1;
            if size > *room && !self.lines.is_empty() {
                self.next = Some(shown.name);
                return;
            }
            // The first line is always shown, if only in part, so that going on makes progress.
            if size > *room {
                shown.text = shortened(&shown.text, (*room).max(NOTE_CHARS / 2)).into_owned();
            }
            *room = room.saturating_sub(size);
        }
        self.content.extend([&indent, &shown.text, "\n"]);
        self.refs.push(RefInfo { r#ref: shown.name, role: line.role, name: line.name });
        self.lines.push(shown);
    }

    /// Adds what follows a frame, in each document around it.
    async fn add_after(&mut self, frame: &Permit) -> Outcome<()> {
        for (parent, element) in frames::way_up(frame).await? {
            if self.next.is_none() {
                let mut found = self.fetch(&parent, None, Some(element)).await?;
                found.lines.retain(|line| line.id != element);
                self.add_document(&parent, found, 0).await?;
            }
        }
        Ok(())
    }

    fn into_content(mut self) -> String {
        match self.next {
            Some(next) => {
                self.content
                    + &format!("… capped; go on with snapshot --from {next}, or use --find")
            }
            None => {
                self.content.pop();
                self.content
            }
        }
    }
}

/// The page script cannot run in a page that no site made, but there is nothing in it either.
pub fn is_empty_blank(permit: &Permit) -> bool {
    permit.document().surface == Surface::Blank && !permit.tab().session.borrow().has_run_scripts
}

/// The start of a page, for the report of a navigation.
pub async fn glance(permit: &Permit, chars: usize) -> Outcome<String> {
    let budget = Some(chars);
    let mut sheet = Sheet::new(protocol::Snapshot {
        root: None,
        from: None,
        budget,
        all: false,
        interactive: false,
        find: None,
    });
    let found = sheet.fetch(permit, None, None).await?;
    sheet.add_document(permit, found, 0).await?;
    Ok(sheet.into_content())
}

pub async fn snapshot(top: &Permit, args: &command::Snapshot) -> Outcome<Reply> {
    let (scope, root) = locate::scope(top, &args.target).await?;
    let (start, from) = match args.from {
        Some(name) => locate::by_ref(top, name).await.map(|(permit, id)| (permit, Some(id)))?,
        None => (scope.clone(), None),
    };
    let mut sheet = Sheet::new(protocol::Snapshot {
        root: None,
        from: None,
        budget: args.cap.chars(),
        all: args.cap.all,
        interactive: args.interactive,
        find: args.find.as_deref(),
    });
    let is_in_scope = start.document().id == scope.document().id;
    let mut found = sheet.fetch(&start, root.filter(|_| is_in_scope), from).await?;
    let (url, title) = (std::mem::take(&mut found.url), std::mem::take(&mut found.title));
    sheet.add_document(&start, found, 0).await?;
    if from.is_some() && root.is_none() {
        sheet.add_after(&start).await?;
    }

    let (next, mut refs) = (sheet.next, std::mem::take(&mut sheet.refs));
    let baseline = Baseline {
        asker: top.call().caller()?.asker.clone(),
        documents: std::mem::take(&mut sheet.documents),
        lines: std::mem::take(&mut sheet.lines),
        is_cut: next.is_some(),
    };
    // A tightening may have come while a later frame was being read.
    baseline
        .documents
        .iter()
        .try_for_each(|read| top.look_into(read.clone(), Tier::Read).map(drop))?;
    let mut baselines = top.tab().baselines.0.borrow_mut();
    let last = baselines.extract_if(.., |last| last.asker == baseline.asker).next();
    let content = match last.filter(|last| args.diff && last.is_comparable(top)) {
        Some(last) => last.changes(&baseline, &mut refs),
        None => sheet.into_content(),
    };
    baselines.truncate(MAX_BASELINES - 1);
    baselines.insert(0, baseline);
    let tab_id = top.tab().id;
    if top.call().request.as_text {
        refs.clear();
    }
    Ok(Reply::Snapshot(Snapshot {
        tab_id,
        url,
        title,
        content,
        refs,
        truncated: next.is_some(),
        next,
    }))
}

impl Baseline {
    /// Whether it is of this page, and may still be read.
    fn is_comparable(&self, top: &Permit) -> bool {
        self.documents.iter().all(|document| {
            document.lineage().any(|around| around.id == top.document().id)
                && top.look_into(document.clone(), Tier::Read).is_ok()
        })
    }

    fn changes(&self, now: &Self, refs: &mut Vec<RefInfo>) -> String {
        // Past the last line that both have, a cap hides whether a line came or went.
        fn comparable<'a>(one: &'a Baseline, other: &Baseline) -> &'a [Shown] {
            let names: std::collections::BTreeSet<_> =
                other.lines.iter().map(|line| line.name).collect();
            let last_shared = one.lines.iter().rposition(|line| names.contains(&line.name));
            last_shared
                .filter(|_| other.is_cut)
                .and_then(|last| one.lines.get(..=last))
                .unwrap_or(&one.lines)
        }
        let (added, removed) = lines::diff(comparable(self, now), comparable(now, self));
        let names: std::collections::BTreeSet<_> = added.iter().map(|line| line.name).collect();
        refs.retain(|info| names.contains(&info.r#ref));
        let signed = |sign, lines: Vec<&Shown>| {
            lines.iter().map(|l| format!("{sign} {}", l.text)).collect::<Vec<_>>()
        };
        let mut changes = [signed('-', removed), signed('+', added)].concat();
        if changes.is_empty() {
            changes.push("no changes".into());
        }
        changes.extend(
            (self.is_cut || now.is_cut).then(|| "… compared only as far as the cap".into()),
        );
        changes.join("\n")
    }
}
