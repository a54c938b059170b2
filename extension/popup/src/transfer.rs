//! Exporting and importing the profile's rules.

use reins_shared::popup::{Edit, RulesFile};
use reins_views::controls::{action, hint};
use sycamore::{
    prelude::*,
    web::{bind, events, tags::*},
};
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::{JsFuture, spawn_local};
use web_sys::{Blob, File, HtmlAnchorElement, HtmlInputElement, Url};

use crate::{State, worker::Worker};

const FILE_NAME: &str = "reins-rules.json";
const MAX_FILE_MIB: u32 = 16;

pub fn view(worker: Worker, state: State) -> View {
    let text = create_signal(String::new());
    let export = action("Export rules", move || {
        if download(state).is_none() {
            worker.notices.error("The rules could not be exported. Try again.");
        }
    });
    let choose = move |event: web_sys::Event| {
        let chooser = event.target().map(JsCast::unchecked_into::<HtmlInputElement>);
        let Some(file) = chooser.and_then(|chooser| chooser.files()?.get(0)) else { return };
        spawn_local(async move {
            match read(&file).await {
                Ok(content) => text.set(content),
                Err(why) => worker.notices.error(why),
            }
        });
    };
    let import = action("Import rules", move || {
        let content = text.with(|text| text.trim_start_matches('\u{feff}').to_owned());
        worker.edit_and_say(Edit::Import { text: content }, move |_| {
            text.take();
            format!("Imported. Rules now: {}.", state.with(|view| view.overview.rules.len()))
        });
    });
    let file = input().r#type("file").accept(".json").attr("aria-label", "Rules file");
    let pasted = textarea()
        .attr("aria-label", "Rules to import")
        .attr("spellcheck", "false")
        .placeholder("Choose a file above, or paste its text here")
        .bind(bind::value, text);
    let import = import.disabled(move || text.with(|text| text.trim().is_empty()));
    let body = div().class("transfer").children((
        file.on(events::change, choose),
        pasted,
        hint("Importing replaces the default and every rule."),
        div().class("line").children((import, export)),
    ));
    details().children((summary().children("Import or export"), body)).into()
}

async fn read(file: &File) -> Result<String, String> {
    if file.size() > f64::from(MAX_FILE_MIB << 20) {
        return Err(format!("That file is too large: the limit is {MAX_FILE_MIB} MiB."));
    }
    let text = JsFuture::from(file.text()).await.ok().and_then(|text| text.as_string());
    text.ok_or_else(|| "That file cannot be read. Paste its text instead.".into())
}

fn download(state: State) -> Option<()> {
    let file = state.with(|view| RulesFile {
        default: view.overview.default,
        rules: view.overview.rules.clone(),
    });
    let json = serde_json::to_string_pretty(&file).ok()? + "\n";
    let blob = Blob::new_with_str_sequence(&js_sys::Array::of1(&json.into())).ok()?;
    let link: HtmlAnchorElement = document().create_element("a").ok()?.unchecked_into();
    link.set_href(&Url::create_object_url_with_blob(&blob).ok()?);
    link.set_download(FILE_NAME);
    link.click();
    Some(())
}
