//! The debugger's descriptions of a page's values.

use serde::Deserialize;
use serde_json::Value;

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Remote {
    #[serde(rename = "type")]
    pub kind: String,
    pub subtype: String,
    pub value: Option<Value>,
    pub description: Option<String>,
    pub unserializable_value: Option<String>,
    pub object_id: Option<String>,
    preview: Option<Preview>,
}

#[derive(Deserialize)]
struct Preview {
    overflow: bool,
    properties: Vec<Property>,
}

#[derive(Deserialize)]
struct Property {
    name: String,
    #[serde(rename = "type")]
    kind: String,
    value: Option<String>,
}

impl Remote {
    /// As the console would print it.
    pub fn describe(&self) -> String {
        match (&self.value, &self.preview, self.subtype.as_str()) {
            (Some(Value::String(text)), ..) => text.clone(),
            (_, Some(preview), "") => {
                format!("{{{}}}", preview.list(|name, value| format!("{name}: {value}")))
            }
            (_, Some(preview), "array") => format!("[{}]", preview.list(|_, value| value)),
            (_, _, "null") => "null".into(),
            (value, ..) => {
                let described = self.description.clone().or(value.as_ref().map(Value::to_string));
                described.unwrap_or_else(|| self.kind.clone())
            }
        }
    }
}

impl Preview {
    fn list(&self, item: impl Fn(&str, String) -> String) -> String {
        let items = self.properties.iter().map(|Property { name, kind, value }| {
            let value = value.as_ref().unwrap_or(kind);
            item(
                name,
                if kind == "string" { reins_shared::text::quoted(value) } else { value.clone() },
            )
        });
        items.chain(self.overflow.then(|| "…".into())).collect::<Vec<_>>().join(", ")
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Thrown {
    text: String,
    exception: Option<Remote>,
    pub execution_context_id: Option<i64>,
}

impl Thrown {
    pub fn describe(&self) -> String {
        self.exception
            .as_ref()
            .map_or(self.text.clone(), |thrown| format!("Uncaught {}", thrown.describe()))
    }
}
