//! Every `chrome.*` call that the worker makes.
//!
//! A call is sent when its function is called, not when its future is first polled, so several
//! can be on their way at once and still arrive in order.

mod api;
mod port;

pub use api::*;
use js_sys::{Array, Function, Promise, Reflect};
pub use port::{Port, Sender};
use reins_shared::{
    Millis,
    failure::{Code, Failure},
};
use serde::{Serialize, de::DeserializeOwned};
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;

/// What Chrome said went wrong. It may quote a URL, so it reaches no caller unexamined.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{0}")]
pub struct Error(pub String);

impl Error {
    pub fn says(&self, words: &str) -> bool {
        self.0.contains(words)
    }
}

impl From<JsValue> for Error {
    fn from(thrown: JsValue) -> Self {
        Self(field(&thrown, "message").as_string().unwrap_or_else(|| format!("{thrown:?}")))
    }
}

impl From<serde_wasm_bindgen::Error> for Error {
    fn from(error: serde_wasm_bindgen::Error) -> Self {
        JsValue::from(error).into()
    }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        if error.says("No tab with") {
            return Code::TabGone.because("the tab was closed — see `reins tabs`");
        }
        let words = error.0.split(' ').map(|word| if word.contains("://") { "…" } else { word });
        let said = words.collect::<Vec<_>>().join(" ");
        Code::Internal.because(format!("the browser refused: {said} — try again"))
    }
}

pub type Result<T> = std::result::Result<T, Error>;

/// A result that is left as JavaScript made it.
#[derive(Clone, Default, Serialize, serde::Deserialize)]
pub struct Raw(#[serde(with = "serde_wasm_bindgen::preserve")] pub JsValue);

pub fn to_js(value: &impl Serialize) -> Result<JsValue> {
    Ok(value.serialize(&serde_wasm_bindgen::Serializer::json_compatible())?)
}

pub fn from_js<T: DeserializeOwned>(value: JsValue) -> Result<T> {
    Ok(serde_wasm_bindgen::from_value(value)?)
}

pub fn field(object: &JsValue, name: &str) -> JsValue {
    Reflect::get(object, &name.into()).unwrap_or_default()
}

fn invoke(path: &str, args: &JsValue) -> Result<JsValue> {
    let (mut owner, mut value) = (JsValue::UNDEFINED, JsValue::from(js_sys::global()));
    for name in path.split('.') {
        (value, owner) = (field(&value, name), value);
    }
    Ok(value.unchecked_ref::<Function>().apply(&owner, args.unchecked_ref::<Array>())?)
}

/// Calls a function that answers at once, with a tuple of arguments.
fn call_now<T: DeserializeOwned>(path: &str, args: impl Serialize) -> Result<T> {
    from_js(invoke(path, &to_js(&args)?)?)
}

/// A call that is on its way.
pub struct Pending<T>(Result<JsFuture>, std::marker::PhantomData<fn() -> T>);

impl<T: DeserializeOwned> Future for Pending<T> {
    type Output = Result<T>;

    fn poll(
        self: std::pin::Pin<&mut Self>,
        context: &mut std::task::Context<'_>,
    ) -> std::task::Poll<Result<T>> {
        match &mut self.get_mut().0 {
            Ok(future) => std::pin::Pin::new(future).poll(context).map(|done| from_js(done?)),
            Err(error) => Err(error.clone()).into(),
        }
    }
}

/// Calls a function that answers with a promise, with a tuple of arguments.
fn call<T>(path: &str, args: impl Serialize) -> Pending<T> {
    let promise = to_js(&args).and_then(|args| invoke(path, &args));
    Pending(promise.map(|promise| Promise::resolve(&promise).into()), std::marker::PhantomData)
}

pub fn now() -> Millis {
    js_sys::Date::now() as Millis
}

/// 244 random bits, in hexadecimal.
pub fn random() -> String {
    #[wasm_bindgen]
    extern "C" {
        #[wasm_bindgen(js_namespace = crypto, js_name = randomUUID)]
        fn random_uuid() -> String;
    }
    (random_uuid() + &random_uuid()).replace('-', "")
}

pub fn warn(message: &str) {
    web_sys::console::warn_1(&message.into());
}
