//! `screenshot` and `pdf`.

mod paint;
mod scene;
mod veil;

use reins_shared::{
    command::{ImageFormat, Point, Screenshot},
    failure::{Code, Outcome},
    policy::Tier,
    reply::Reply,
};
use scene::Scene;
use serde::{Deserialize, Serialize};
use serde_json::json;
use veil::Veil;

use super::aftermath::Watch;
use crate::{
    chrome::{self, Raw, TabFacts},
    debugger,
    gate::Permit,
    page::{
        locate,
        protocol::{Marks, Rect},
    },
    waiting,
};

/// The largest side that graphics cards can be relied on to draw.
const MAX_SIDE_PIXELS: f64 = 16_384.0;
/// How often to try for a picture during which nothing that must be hidden moved.
const MAX_ATTEMPTS: usize = 4;

#[derive(Deserialize)]
struct Captured {
    data: String,
}

pub async fn screenshot(top: &Permit, args: &Screenshot) -> Outcome<Reply> {
    let format = args.format.unwrap_or(ImageFormat::Png);
    let mime = if format == ImageFormat::Png { "image/png" } else { "image/jpeg" };
    let (within, target) = locate::scope(top, &args.target).await?;
    let target = target.map(|id| (within.document().id.as_str(), id));
    let marks = match (args.annotate, args.full || target.is_some()) {
        (false, _) => Marks::None,
        (true, false) => Marks::View,
        (true, true) => Marks::Page,
    };
    debugger::require_no_dialog(top)?;
    debugger::attach(top).await?;

    for _ in 0..MAX_ATTEMPTS {
        let watch = Watch::start(top);
        let _veil = Veil::over_denied_frames(top).await?;
        let (scene, facts) =
            futures_util::join!(Scene::survey(top, target, marks), chrome::tab(top.tab().id));
        let (mut scene, facts) = (scene?, facts?);
        let (area, mut legend) = area(&scene, args.full, target.is_some())?;
        let clip = clip(&scene, area);
        // If a tab is resized during a clipped picture, Chrome fills the clip with copies of the
        // page, which no cover would hide, and then gives the page its old size back.
        if clip.is_some() && facts.active && debugger::await_bar(top).await {
            continue;
        }
        let base64 = capture(top, format, clip, facts.active).await?;
        let (confirmed, is_resized) = futures_util::join!(top.confirm(), async {
            clip.is_some() && is_resized(&facts).await
        });
        confirmed?;
        if is_resized || watch.require_no_denied_frame().is_err() {
            continue;
        }
        if !top.tab().frames().await?.is_empty() || !scene.covers.is_empty() {
            let after = Scene::survey(top, None, Marks::None).await?;
            if after.covers != scene.covers {
                continue;
            }
        }
        scene.marks.retain(|(_, rect)| paint::overlaps(*rect, area));
        legend.extend(scene.marks.iter().map(|(line, _)| line.text.clone()));
        let is_bare = scene.covers.is_empty() && scene.marks.is_empty();
        let base64 =
            if is_bare { base64 } else { paint::over(&base64, mime, area, &scene).await? };
        return Ok(Reply::Capture { mime: mime.into(), base64, legend });
    }
    Err(Code::NotStable.because(
        "the window or something that must be painted over kept moving, so no picture is given — wait for the page to settle",
    ))
}

async fn is_resized(before: &TabFacts) -> bool {
    let now = chrome::tab(before.id).await;
    !now.is_ok_and(|now| (now.width, now.height) == (before.width, before.height))
}

/// What to picture, in the page's coordinates, with a note if that is less than was asked for.
fn area(scene: &Scene, is_full: bool, has_target: bool) -> Outcome<(Rect, Vec<String>)> {
    let Rect(x, y, width, height) = match scene.target {
        Some(target) if target.2 >= 1.0 && target.3 >= 1.0 => target,
        _ if has_target => {
            return Err(Code::NotVisible.because("the target is not shown — choose another"));
        }
        _ if is_full => Rect(0.0, 0.0, scene.page.0, scene.page.1),
        _ => scene.viewport,
    };
    let is_cut = width.max(height) > MAX_SIDE_PIXELS;
    let note = is_cut.then(|| format!("cut off at {MAX_SIDE_PIXELS} pixels; scroll for the rest"));
    Ok((
        Rect(x, y, width.min(MAX_SIDE_PIXELS), height.min(MAX_SIDE_PIXELS)),
        note.into_iter().collect(),
    ))
}

#[derive(Clone, Copy, Serialize)]
struct Clip {
    x: f64,
    y: f64,
    width: f64,
    height: f64,
    scale: f64,
    #[serde(skip)]
    is_in_view: bool,
}

/// A clip costs a relayout, but it fixes the picture's coordinates whatever is being emulated.
fn clip(scene: &Scene, area: Rect) -> Option<Clip> {
    let is_plain = area == scene.viewport && scene.pixel_ratio == 1.0 && scene.covers.is_empty();
    let (Rect(x, y, width, height), view) = (area, scene.viewport);
    let Point(right, bottom) = view.corner() + Point(view.2, view.3);
    let is_in_view = x >= view.0 && y >= view.1 && x + width <= right && y + height <= bottom;
    // The clip is in the browser's pixels, which differ from the page's by its zoom.
    let [x, y, width, height] = [x, y, width, height].map(|length| length * scene.zoom);
    (!is_plain).then_some(Clip { x, y, width, height, scale: 1.0 / scene.pixel_ratio, is_in_view })
}

async fn capture(
    top: &Permit,
    format: ImageFormat,
    clip: Option<Clip>,
    is_in_front: bool,
) -> Outcome<String> {
    let params = match clip {
        None => json!({ "format": format, "optimizeForSpeed": true }),
        Some(clip) => json!({
            "format": format, "optimizeForSpeed": true, "clip": clip,
            "captureBeyondViewport": !clip.is_in_view,
        }),
    };
    // A tab in the background draws reliably only while it is being cast.
    let _casting = (!is_in_front).then(|| {
        let tiny = json!({ "format": "jpeg", "maxWidth": 1, "maxHeight": 1 });
        drop(debugger::send::<Raw>(top, "Page.startScreencast", &tiny));
        waiting::Finally(|| drop(debugger::send::<Raw>(top, "Page.stopScreencast", &json!({}))))
    });
    let captured = debugger::send::<Captured>(top, "Page.captureScreenshot", &params);
    Ok(debugger::unless_stuck(top, captured).await?.data)
}

pub async fn pdf(top: &Permit) -> Outcome<Reply> {
    debugger::require_no_dialog(top)?;
    let watch = Watch::start(top);
    top.require_every_frame(Tier::Read).await?;
    if Scene::survey(top, None, Marks::None).await?.has_secrets {
        return Err(Code::NotVisible.because(
            "a card or password field shows its content, which a PDF cannot mask — use `reins screenshot --full`",
        ));
    }
    debugger::attach(top).await?;
    let printed =
        debugger::send::<Captured>(top, "Page.printToPDF", &json!({ "printBackground": true }));
    let base64 = debugger::unless_stuck(top, printed).await?.data;
    top.require_every_frame(Tier::Read).await?;
    watch.require_no_denied_frame()?;
    Ok(Reply::Capture { mime: "application/pdf".into(), base64, legend: Vec::new() })
}
