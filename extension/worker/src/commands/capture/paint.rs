//! Paints covers and refs on a picture. The page itself is never drawn on.

use base64::prelude::*;
use js_sys::{Array, Uint8Array};
use reins_shared::failure::{Code, Outcome};
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;
use web_sys::{
    Blob, ImageBitmap, ImageEncodeOptions, OffscreenCanvas,
    OffscreenCanvasRenderingContext2d as Pen, WorkerGlobalScope,
};

use super::scene::Scene;
use crate::page::protocol::Rect;

const COVER_COLOUR: &str = "#3b4252";
const MARK_COLOUR: &str = "#d1004b";
const LABEL_HEIGHT: f64 = 14.0;

pub fn overlaps(a: Rect, b: Rect) -> bool {
    a.0 < b.0 + b.2 && b.0 < a.0 + a.2 && a.1 < b.1 + b.3 && b.1 < a.1 + a.3
}

/// `area` is the part of the page that the picture shows.
pub async fn over(base64: &str, mime: &str, area: Rect, scene: &Scene) -> Outcome<String> {
    let failed =
        || Code::Internal.because("the picture could not be painted on — try a smaller one");
    let picture = BASE64_STANDARD.decode(base64).map_err(|_| failed())?;
    let painted = repaint(&picture, mime, area, scene).await.map_err(|_| failed())?;
    Ok(BASE64_STANDARD.encode(painted))
}

async fn repaint(
    picture: &[u8],
    mime: &str,
    area: Rect,
    scene: &Scene,
) -> Result<Vec<u8>, JsValue> {
    let blob = Blob::new_with_u8_array_sequence(&Array::of1(&Uint8Array::from(picture)))?;
    let decoding = js_sys::global()
        .unchecked_into::<WorkerGlobalScope>()
        .create_image_bitmap_with_blob(&blob)?;
    let bitmap: ImageBitmap = JsFuture::from(decoding).await?.unchecked_into();
    let canvas = OffscreenCanvas::new(bitmap.width(), bitmap.height())?;
    let pen: Pen = canvas.get_context("2d")?.ok_or(JsValue::NULL)?.unchecked_into();
    pen.draw_image_with_image_bitmap(&bitmap, 0.0, 0.0)?;
    pen.scale(f64::from(bitmap.width()) / area.2, f64::from(bitmap.height()) / area.3)?;
    pen.translate(-area.0, -area.1)?;

    pen.set_fill_style_str(COVER_COLOUR);
    for Rect(x, y, width, height) in &scene.covers {
        // A pixel more all round, for what smoothing spread past the edge.
        pen.fill_rect(x.floor() - 1.0, y.floor() - 1.0, width.ceil() + 3.0, height.ceil() + 3.0);
    }
    pen.set_font("bold 11px sans-serif");
    pen.set_stroke_style_str(MARK_COLOUR);
    for (line, Rect(x, y, width, height)) in &scene.marks {
        let (label, top) = (line.name.to_string(), (y - LABEL_HEIGHT).max(area.1));
        pen.stroke_rect(*x, *y, *width, *height);
        pen.set_fill_style_str(MARK_COLOUR);
        pen.fill_rect(*x, top, pen.measure_text(&label)?.width() + 4.0, LABEL_HEIGHT);
        pen.set_fill_style_str("white");
        pen.fill_text(&label, x + 2.0, top + LABEL_HEIGHT - 3.0)?;
    }

    let options = ImageEncodeOptions::new();
    options.set_type(mime);
    let blob: Blob =
        JsFuture::from(canvas.convert_to_blob_with_options(&options)?).await?.unchecked_into();
    Ok(Uint8Array::new(&JsFuture::from(blob.array_buffer()).await?).to_vec())
}
