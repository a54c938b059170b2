//! Gets a target ready for an action, in whichever frame it is.

use reins_shared::{
    command::{Locator as Target, Point},
    failure::{Code, Outcome},
};

use super::aftermath::is_interruption;
use crate::{
    chrome,
    gate::Permit,
    page::{
        self,
        frames::{self, Children},
        lines, locate,
        protocol::{Act, Acted, Action, Lift, Line, Locator, Next, Settled},
    },
    waiting,
};

/// How long a target has to become ready, unless the caller gives a timeout.
const PATIENCE_MS: u32 = 2000;
/// The page waits this long by itself before the other frames are looked at again.
const ROUND_MS: u32 = 250;
const RETRY_MS: u32 = 25;

pub enum Aim {
    At(Target),
    /// A position, the focus, or the page as a whole.
    Top(Locator),
}

pub struct Aimed {
    /// For the document that holds the target.
    pub permit: Permit,
    pub label: String,
    pub next: Next,
    /// In the top document's viewport.
    pub point: Point,
    pub note: Option<String>,
    pub settled: Option<Settled>,
}

impl Aimed {
    pub fn did(&self, verb: &str) -> String {
        let note = self.note.as_ref().map_or(String::new(), |note| format!(" ({note})"));
        format!("{verb} {}{note}", self.label)
    }
}

pub async fn aim(top: &Permit, aim: &Aim, action: &Action<'_>) -> Outcome<Aimed> {
    let call = top.call();
    let patience = call.patience(call.request.timeout.unwrap_or(PATIENCE_MS));
    let deadline = chrome::now() + u64::from(patience);
    loop {
        match attempt(top, aim, action, patience.min(ROUND_MS)).await {
            Err(failure)
                if may_pass(failure.code) && chrome::now() + u64::from(ROUND_MS / 2) < deadline =>
            {
                waiting::sleep(RETRY_MS).await;
            }
            outcome => return outcome,
        }
    }
}

fn may_pass(code: Code) -> bool {
    matches!(
        code,
        Code::NotFound | Code::NotVisible | Code::NotEnabled | Code::NotStable | Code::Covered
    )
}

async fn attempt(top: &Permit, aim: &Aim, action: &Action<'_>, patience: u32) -> Outcome<Aimed> {
    let (mut permit, mut locator) = match aim {
        Aim::At(target) => locate::narrow_down(top, target).await?,
        Aim::Top(locator) => (top.clone(), locator.clone()),
    };
    let mut acted = act(&permit, &locator, action, patience).await?;
    while acted.next == Next::Frame {
        permit = permit.aim_at(Children::of(&permit).await?.document(acted.target.id)?)?;
        locator = match (acted.point, action) {
            (Some(point), _) => Locator::Point(point),
            (None, Action::Scroll { .. }) => Locator::Page,
            (None, _) => Locator::Focused,
        };
        acted = act(&permit, &locator, action, patience).await?;
    }

    let mut point = acted.point.unwrap_or_default();
    if acted.next == Next::Pointer {
        for (parent, frame) in frames::way_up(&permit).await? {
            point = page::call(&parent, &Lift { frame, point }).await?;
        }
    }
    let label = match (acted.target.id, aim) {
        (0, Aim::At(target)) => locate::describe(target),
        (0, _) | (_, Aim::Top(Locator::Page)) => "the page".into(),
        _ => lines::label(&permit, &acted.target),
    };
    Ok(Aimed { label, permit, next: acted.next, point, note: acted.note, settled: acted.settled })
}

async fn act(
    permit: &Permit,
    locator: &Locator,
    action: &Action<'_>,
    patience: u32,
) -> Outcome<Acted> {
    let call = permit.call();
    let watch = !call.request.quiet;
    if !action.is_done_in_page() {
        return page::call(permit, &Act { locator, action, patience, watch }).await;
    }
    // With no patience the page acts at once or refuses, so an interruption comes after the act.
    page::connect(permit).await?;
    call.begin_acting();
    match page::call(permit, &Act { locator, action, patience: 0, watch }).await {
        Err(failure) if is_interruption(&failure) => Ok(Acted {
            target: Line { id: 0, depth: 0, role: String::new(), name: String::new(), state: None },
            next: Next::Done,
            point: None,
            note: Some("not verified: the page left or showed a dialog".into()),
            settled: Some(Settled {
                leaving: failure.code == Code::PageChanged,
                ..Settled::default()
            }),
        }),
        acted => acted,
    }
}
