//! Real mouse and keyboard input, kept away from frames below `full`.
//!
//! Events are addressed to the tab, and a page can move a frame under the pointer or give it the
//! focus. So where such a frame exists, it is shielded, and the aim is checked before each event.
//! Otherwise events are sent together, without waiting.

use futures_util::{
    FutureExt,
    future::{LocalBoxFuture, join_all, try_join_all},
};
use reins_shared::{
    command::{Button, Point},
    failure::{Failure, Outcome},
    keys::{Chord, Key, META},
    policy::Tier,
};
use serde_json::{Value, json};

use super::aftermath::is_interruption;
use crate::{
    chrome::Raw,
    debugger,
    gate::{Fence, Permit},
    page::{
        self,
        frames::Children,
        protocol::{Find, Locator, Shield},
    },
};

/// Events on their way at once. Between batches, a dialog or a timeout can stop a long text.
const MAX_IN_FLIGHT: usize = 64;

pub struct Input<'a> {
    top: &'a Permit,
    fences: Vec<(Fence, Failure)>,
    /// The count of changes to the tab's documents when the fences were drawn.
    fenced_at: u64,
    in_flight: Vec<LocalBoxFuture<'static, Outcome<Raw>>>,
    /// The page has left or shown a dialog, so the rest of the input is dropped.
    pub is_cut_short: bool,
    pub has_pressed: bool,
}

impl<'a> Input<'a> {
    pub async fn begin(top: &'a Permit) -> Outcome<Self> {
        let (fences, in_flight) = Default::default();
        let mut input =
            Self { top, fences, fenced_at: 0, in_flight, is_cut_short: false, has_pressed: false };
        input.raise_shields().await.map(|()| input)
    }

    async fn raise_shields(&mut self) -> Outcome<()> {
        self.fenced_at = self.top.tab().documents.changes();
        self.fences = self.top.frames_below(Tier::Full).await?;
        let raise = Shield { raised: true, patience: self.top.call().patience(u32::MAX) };
        join_all(self.fences.iter().map(|(fence, _)| page::call_fenced(fence, &raise))).await;
        Ok(())
    }

    /// Waits for the events sent so far to be handled.
    pub async fn flush(&mut self) -> Outcome<()> {
        let sent = try_join_all(std::mem::take(&mut self.in_flight));
        match debugger::unless_stuck(self.top, sent).await {
            Err(failure) if is_interruption(&failure) => self.is_cut_short = true,
            outcome => drop(outcome?),
        }
        Ok(())
    }

    /// Lowers the shields, whatever came of the input.
    pub async fn end(&mut self, sent: Outcome<()>) -> Outcome<()> {
        let sent = sent.and(self.flush().await);
        let lower = Shield { raised: false, patience: 0 };
        let swallowed =
            join_all(self.fences.iter().map(|(fence, _)| page::call_fenced(fence, &lower))).await;
        let struck =
            self.fences.iter().zip(swallowed).find(|(_, swallowed)| *swallowed == Some(true));
        struck.map_or(sent, |((_, refusal), _)| Err(refusal.clone()))
    }

    /// Sends an event that will land on whatever `landing` finds.
    pub async fn send(&mut self, method: &str, params: Value, landing: Locator) -> Outcome<()> {
        if !self.fences.is_empty() || self.in_flight.len() >= MAX_IN_FLIGHT {
            self.flush().await?;
        }
        if self.fenced_at != self.top.tab().documents.changes() && !self.is_cut_short {
            self.flush().await?;
            self.is_cut_short |=
                !self.top.tab().top().await.is_ok_and(|top| top.id == self.top.document().id);
            if !self.is_cut_short {
                self.raise_shields().await?;
            }
        }
        if !self.fences.is_empty() && !self.is_cut_short {
            match self.check_landing(&landing).await {
                Err(failure) if is_interruption(&failure) => self.is_cut_short = true,
                checked => checked?,
            }
        }
        if !self.is_cut_short {
            self.top.check()?;
            self.top.call().begin_acting();
            self.in_flight.push(debugger::send(self.top, method, &params).boxed_local());
        }
        Ok(())
    }

    async fn check_landing(&self, locator: &Locator) -> Outcome<()> {
        let mut permit = self.top.clone();
        loop {
            let found = page::call(&permit, &Find { locator }).await?;
            let Some(frame) = found.matches.first().filter(|line| line.is_frame()) else {
                return Ok(());
            };
            permit = permit.aim_at(Children::of(&permit).await?.document(frame.id)?)?;
            // A position is in the top page's terms. Further down, the shields stand alone.
            if matches!(locator, Locator::Point(_)) {
                return Ok(());
            }
        }
    }

    async fn mouse(
        &mut self,
        kind: &str,
        point: Point,
        button: Option<Button>,
        count: u8,
    ) -> Outcome<()> {
        let held = match button.filter(|_| kind != "mouseReleased") {
            None => 0,
            Some(Button::Left) => 1,
            Some(Button::Right) => 2,
            Some(Button::Middle) => 4,
        };
        let button = button.map_or(json!("none"), |button| json!(button));
        let params = json!({
            "type": kind, "x": point.0, "y": point.1, "button": button, "buttons": held, "clickCount": count,
        });
        self.send("Input.dispatchMouseEvent", params, Locator::Point(point)).await
    }

    pub async fn move_to(&mut self, point: Point, holding: Option<Button>) -> Outcome<()> {
        self.mouse("mouseMoved", point, holding, 0).await
    }

    pub async fn press(&mut self, point: Point, button: Button, count: u8) -> Outcome<()> {
        self.mouse("mousePressed", point, Some(button), count).await?;
        self.has_pressed |= !self.is_cut_short;
        Ok(())
    }

    pub async fn release(&mut self, point: Point, button: Button, count: u8) -> Outcome<()> {
        self.mouse("mouseReleased", point, Some(button), count).await
    }

    pub async fn click(&mut self, point: Point, button: Button, count: u8) -> Outcome<()> {
        self.move_to(point, None).await?;
        for nth in 1..=count {
            self.press(point, button, nth).await?;
            self.release(point, button, nth).await?;
        }
        Ok(())
    }

    async fn key(&mut self, kind: &str, key: &Key, modifiers: u8) -> Outcome<()> {
        let text = if kind == "keyDown" { &key.text } else { "" };
        // On macOS the menu, and not the page, turns these chords into edits.
        let edit =
            [("a", "selectAll"), ("z", "undo")].into_iter().find(|(letter, _)| *letter == key.key);
        let commands =
            edit.filter(|_| modifiers == META && kind == "keyDown").map(|(_, edit)| [edit]);
        let mut params = json!({
            "type": kind, "key": key.key, "code": key.code, "windowsVirtualKeyCode": key.virtual_code,
            "text": text, "modifiers": modifiers,
        });
        if let Some((params, commands)) = params.as_object_mut().zip(commands) {
            params.insert("commands".into(), json!(commands));
        }
        // Tab may rightly move the focus into a frame, whose shield then takes the release.
        let landing = if kind == "keyUp" { Locator::Page } else { Locator::Focused };
        self.send("Input.dispatchKeyEvent", params, landing).await
    }

    pub async fn chord(&mut self, Chord { held, key }: &Chord) -> Outcome<()> {
        let mut modifiers = 0;
        for modifier in held {
            modifiers |= modifier.modifier;
            self.key("keyDown", modifier, modifiers).await?;
        }
        self.key("keyDown", key, modifiers | key.modifier).await?;
        self.key("keyUp", key, modifiers | key.modifier).await?;
        for modifier in held.iter().rev() {
            modifiers &= !modifier.modifier;
            self.key("keyUp", modifier, modifiers).await?;
        }
        Ok(())
    }

    pub async fn insert(&mut self, text: &str) -> Outcome<()> {
        self.send("Input.insertText", json!({ "text": text }), Locator::Focused).await
    }
}
