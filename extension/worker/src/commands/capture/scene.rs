//! Where things are on a page and in its frames, in the top page's coordinates.

use reins_shared::{
    command::Point,
    failure::{Code, Outcome},
    policy::Tier,
};
use serde::Deserialize;
use serde_json::json;

use crate::{
    chrome, debugger,
    gate::Permit,
    page::{
        self,
        frames::Children,
        lines::{self, Shown},
        protocol::{Geometry, Id, Layout, Marks, Rect},
    },
    waiting,
};

const FRAME_PATIENCE_MS: u32 = 1000;

#[derive(Default)]
pub struct Scene {
    pub viewport: Rect,
    pub page: Point,
    pub pixel_ratio: f64,
    pub zoom: f64,
    pub target: Option<Rect>,
    /// Frames that may not be read, and secret fields.
    pub covers: Vec<Rect>,
    pub has_secrets: bool,
    pub marks: Vec<(Shown, Rect)>,
}

/// An element, with the id of its document.
type Target<'a> = Option<(&'a str, Id)>;

async fn layout(permit: &Permit, target: Target<'_>, marks: Marks) -> Outcome<Geometry> {
    let target = target.filter(|(document, _)| *document == permit.document().id).map(|(_, id)| id);
    page::call(permit, &Layout { target, marks }).await
}

impl Scene {
    pub async fn survey(top: &Permit, target: Target<'_>, marks: Marks) -> Outcome<Self> {
        let (geometry, zoom) =
            futures_util::join!(layout(top, target, marks), chrome::zoom(top.tab().id));
        let geometry = match geometry {
            Err(failure) if failure.code == Code::PageUnavailable => unscripted(top).await?,
            geometry => geometry?,
        };
        let Geometry { viewport, page, pixel_ratio, .. } = geometry;
        let mut scene = Self { viewport, page, pixel_ratio, zoom: zoom?, ..Self::default() };
        scene.add(top, geometry, viewport.corner(), target, marks).await?;
        Ok(scene)
    }

    async fn add(
        &mut self,
        permit: &Permit,
        found: Geometry,
        origin: Point,
        target: Target<'_>,
        marks: Marks,
    ) -> Outcome<()> {
        self.target = self.target.or(found.target.map(|rect| rect.moved(origin)));
        self.has_secrets |= !found.secrets.is_empty();
        self.covers.extend(found.secrets.iter().map(|rect| rect.moved(origin)));
        self.marks.extend(
            found.marks.iter().map(|(line, rect)| (lines::show(permit, line), rect.moved(origin))),
        );
        if found.frames.is_empty() {
            return Ok(());
        }
        let children = Children::of(permit).await?;
        for (element, outer, corner) in found.frames {
            let inside = async {
                let frame = children.readable(element).ok()?;
                let found = waiting::within(FRAME_PATIENCE_MS, layout(&frame, target, marks))
                    .await?
                    .ok()?;
                // Positions inside a scaled or turned frame are not known well enough to paint by.
                let Rect(_, _, width, height) = found.viewport;
                let is_plain = [outer.2 - width, outer.3 - height]
                    .iter()
                    .all(|extra| (-1.0..=40.0).contains(extra));
                Some((frame, found, is_plain))
            };
            let Some((frame, found, is_plain)) = inside.await else {
                self.covers.push(outer.moved(origin));
                continue;
            };
            let covers_before = self.covers.len();
            Box::pin(self.add(&frame, found, origin + corner, target, marks)).await?;
            if !is_plain && self.covers.len() > covers_before {
                self.covers.push(outer.moved(origin));
            }
        }
        Ok(())
    }
}

/// The size of a page where the page script cannot run, and so cannot find frames to paint over.
async fn unscripted(top: &Permit) -> Outcome<Geometry> {
    #[derive(Deserialize)]
    #[serde(rename_all = "camelCase")]
    struct Metrics {
        css_content_size: Size,
        content_size: Size,
    }
    #[derive(Deserialize)]
    struct Size {
        width: f64,
        height: f64,
    }

    top.require_every_frame(Tier::Read).await?;
    debugger::attach(top).await?;
    let Metrics { css_content_size: Size { width, height }, content_size } =
        debugger::send(top, "Page.getLayoutMetrics", &json!({})).await?;
    let (viewport, page) = (Rect(0.0, 0.0, width, height), Point(width, height));
    Ok(Geometry {
        viewport,
        page,
        pixel_ratio: content_size.width / width.max(1.0),
        ..Geometry::default()
    })
}
