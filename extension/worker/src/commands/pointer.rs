//! Commands that use the mouse.

use reins_shared::{
    command::{Button, Click, Drag, Locator as Target, Point, Target as TargetArgs},
    failure::{Code, Outcome},
    reply::Report,
};
use serde_json::json;

use super::{
    aftermath::Watch,
    aim::{Aim, Aimed, aim},
    input::Input,
};
use crate::{
    chrome::{self, Raw},
    debugger,
    gate::Permit,
    page::{
        locate,
        protocol::{Action, Locator, Next},
    },
};

/// How often to aim again at a target that moved away just before the press.
const MAX_ATTEMPTS: usize = 4;
const DRAG_STEPS: u8 = 5;
/// Far enough for browsers and libraries to see a drag and not a click.
const DRAG_START_PIXELS: f64 = 6.0;

/// Aims and makes a gesture, again if the page swallowed it for missing its target.
pub async fn point(
    watch: &Watch,
    top: &Permit,
    (verb, target, action): (&str, Aim, Action<'_>),
    gesture: impl AsyncFn(&mut Input, Point) -> Outcome<()>,
) -> Outcome<Report> {
    for _ in 0..MAX_ATTEMPTS {
        let mut aimed = aim(top, &target, &action).await?;
        if aimed.next == Next::Pointer {
            let mut input = Input::begin(top).await?;
            let sent = gesture(&mut input, aimed.point).await;
            input.end(sent).await?;
            if !input.has_pressed && !matches!(action, Action::Hover) {
                debugger::require_no_dialog(top)?;
                return Err(Code::NoEffect.because(
                    "the page left before the press, so nothing was clicked — take a snapshot",
                ));
            }
        }
        let settled = match aimed.settled.take() {
            Some(settled) => settled,
            None => watch.settle(&aimed.permit).await?,
        };
        if !settled.missed {
            return watch.report(aimed.did(verb), &aimed.permit, settled).await;
        }
    }
    Err(Code::NotStable.because(
        "the target kept moving from under the pointer, so nothing was clicked — wait for the page to settle",
    ))
}

async fn simple(
    top: &Permit,
    what: (&str, Aim, Action<'_>),
    gesture: impl AsyncFn(&mut Input, Point) -> Outcome<()>,
) -> Outcome<Report> {
    debugger::attach_for_input(top).await?;
    point(&Watch::start(top), top, what, gesture).await
}

pub async fn left_click(input: &mut Input<'_>, point: Point) -> Outcome<()> {
    input.click(point, Button::Left, 1).await
}

pub async fn click(top: &Permit, args: &Click) -> Outcome<Report> {
    let target = match (args.target.locator()?, args.at) {
        (None, Some(point)) => Aim::Top(Locator::Point(point)),
        (_, None) => Aim::At(args.target.required()?),
        _ => return Err(Code::Usage.because("give a target or --at, not both")),
    };
    let (button, count) = (args.button.unwrap_or_default(), args.count.map_or(1, Into::into));
    let verb = if count == 2 { "double-clicked" } else { "clicked" };
    simple(top, (verb, target, Action::Click), async |input, point| {
        input.click(point, button, count).await
    })
    .await
}

pub async fn check(top: &Permit, target: &TargetArgs, checked: bool) -> Outcome<Report> {
    let verb = if checked { "checked" } else { "unchecked" };
    simple(top, (verb, Aim::At(target.required()?), Action::Check { checked }), left_click).await
}

pub async fn hover(top: &Permit, target: &TargetArgs) -> Outcome<Report> {
    let what = ("hovered over", Aim::At(target.required()?), Action::Hover);
    simple(top, what, async |input, point| input.move_to(point, None).await).await
}

pub async fn drag(top: &Permit, args: &Drag) -> Outcome<Report> {
    let source = Aim::At(args.target.required()?);
    let onto = match (args.to_ref, &args.to_selector, args.by) {
        (Some(name), None, None) => Some(Target::Ref(name)),
        (None, Some(css), None) => Some(Target::Selector(css.clone())),
        (None, None, Some(_)) => None,
        _ => {
            return Err(
                Code::Usage.because("say where to: one of --to-ref, --to-selector and --by")
            );
        }
    };
    debugger::attach_for_input(top).await?;
    if let Some(onto) = &onto {
        locate::one(top, onto).await?;
    }
    let watch = Watch::start(top);
    let from = aim(top, &source, &Action::Drag).await?;
    let to =
        onto.map_or(Aim::Top(Locator::Point(from.point + args.by.unwrap_or_default())), Aim::At);

    // A drag that the page starts would otherwise be handed to the operating system.
    let intercept = |enabled| {
        debugger::send::<Raw>(top, "Input.setInterceptDrags", &json!({ "enabled": enabled }))
    };
    top.tab().session.borrow_mut().drag = None;
    intercept(true).await?;
    let mut input = Input::begin(top).await?;
    let mut hand = Hand { input: &mut input, top, at: from.point, carried: None };
    let carried = hand.carry(&to).await;
    let released = hand.let_go(carried.is_ok()).await;
    drop(intercept(false));
    input.end(released).await?;
    let onto = carried?;

    let settled = watch.settle(&from.permit).await?;
    if settled.missed {
        return Err(Code::NotStable.because(
            "the target moved from under the pointer, so nothing was dragged — try again",
        ));
    }
    watch.report(format!("{} to {}", from.did("dragged"), onto.label), &from.permit, settled).await
}

/// The pointer during a drag.
struct Hand<'a, 'b> {
    input: &'a mut Input<'b>,
    top: &'a Permit,
    at: Point,
    /// The data of an HTML drag, once the page has begun one.
    carried: Option<serde_json::Value>,
}

impl Hand<'_, '_> {
    async fn carry(&mut self, to: &Aim) -> Outcome<Aimed> {
        self.input.move_to(self.at, None).await?;
        self.input.press(self.at, Button::Left, 1).await?;
        self.input.flush().await?;
        let onto = aim(self.top, to, &Action::Drop).await?;
        let (start, Point(x, y)) = (self.at, onto.point);
        let way = Point(x - start.0, y - start.1);
        let first = (DRAG_START_PIXELS / way.0.hypot(way.1)).min(1.0 / f64::from(DRAG_STEPS));
        let steps = (1..=DRAG_STEPS).map(|step| f64::from(step) / f64::from(DRAG_STEPS));
        for part in [first].into_iter().chain(steps).chain([1.0]) {
            self.move_to(start + Point(way.0 * part, way.1 * part)).await?;
        }
        Ok(onto)
    }

    async fn move_to(&mut self, point: Point) -> Outcome<()> {
        self.at = point;
        if self.carried.is_some() {
            self.send("dragOver").await?;
            return self.input.flush().await;
        }
        self.input.move_to(point, Some(Button::Left)).await?;
        self.input.flush().await?;
        let Some(Raw(data)) = self.top.tab().session.borrow_mut().drag.take() else {
            return Ok(());
        };
        let mut data: serde_json::Map<_, _> = chrome::from_js(data)?;
        data.remove("files");
        self.carried = Some(data.into());
        self.send("dragEnter").await
    }

    async fn send(&mut self, kind: &str) -> Outcome<()> {
        let params = json!({ "type": kind, "x": self.at.0, "y": self.at.1, "data": self.carried });
        self.input.send("Input.dispatchDragEvent", params, Locator::Point(self.at)).await
    }

    async fn let_go(&mut self, has_arrived: bool) -> Outcome<()> {
        if self.carried.is_some() {
            self.send(if has_arrived { "drop" } else { "dragCancel" }).await?;
        }
        self.input.release(self.at, Button::Left, 1).await
    }
}
