//! The tool list, derived from the command type.

use std::collections::BTreeSet;

use reins_shared::{
    command::{Command, PolicyCommand},
    failure::{Code, Outcome},
    policy::Tier,
    text::{excerpt, shortened},
};
use rmcp::model::{JsonObject, Tool, ToolAnnotations};
use schemars::{JsonSchema, generate::SchemaSettings};
use serde_json::{Value, json};

use crate::args::help;

/// A tool, and the command that it stands for. `batch` stands for none.
pub struct Offer {
    pub tool: Tool,
    example: Option<Command>,
}

pub enum Work {
    One(Command),
    Batch(String),
}

/// Refuses the commands that manage reins: they stay with the command line.
pub fn admit(command: &Command) -> Outcome<()> {
    if command.tier().is_some() || is_read_only(command) || matches!(command, Command::Request(_)) {
        return Ok(());
    }
    Err(Code::Usage.because(format!("{} is not offered over MCP — ask the user", command.name())))
}

fn is_read_only(command: &Command) -> bool {
    use Command::{Policy, Tabs, Whoami};
    command.tier() == Some(Tier::Read)
        || matches!(
            command,
            Tabs | Whoami | Policy { action: None | Some(PolicyCommand::Explain { .. }) }
        )
}

pub fn all() -> Vec<Offer> {
    let variants = [variants::<Command>(), variants::<PolicyCommand>()].concat();
    let mut described = BTreeSet::new();
    let offer = |command: Command| {
        let name = command.name();
        let word = name.rsplit(' ').next()?;
        let (description, arguments) = variants.iter().find_map(|variant| {
            let arguments = variant.pointer(&format!("/properties/{word}"));
            let is_bare = variant.get("const").is_some_and(|tag| tag == word);
            (is_bare || arguments.is_some())
                .then_some((variant.get("description")?.as_str()?, arguments))
        })?;
        let (description, arguments) = match command {
            Command::Policy { action: None } => ("Show the policy, and each tab's tier", None),
            _ => (description, arguments),
        };
        let schema = input_schema(&command, arguments, &mut described);
        let mut tool = Tool::new(name.replace(' ', "_"), description.to_owned(), schema);
        tool.annotations = Some(ToolAnnotations::new().read_only(is_read_only(&command)));
        Some(Offer { tool, example: Some(command) })
    };
    let commands = help::example_commands().filter(|command| admit(command).is_ok());
    commands.filter_map(offer).chain([batch()]).collect()
}

fn batch() -> Offer {
    let description = "Run tools in turn until one fails, one per line as on a command line: \
                       fill --ref e5 --value 'a b'";
    let properties = json!({ "commands": { "type": "string" }, "tab": { "type": "integer" } });
    let tool = Tool::new("batch", description, object(properties, Some(json!(["commands"]))));
    Offer { tool: tool.annotate(ToolAnnotations::new().read_only(false)), example: None }
}

fn variants<T: JsonSchema>() -> Vec<Value> {
    let settings = SchemaSettings::default().with(|settings| settings.inline_subschemas = true);
    let schema = settings.into_generator().into_root_schema_for::<T>();
    schema.get("oneOf").and_then(Value::as_array).cloned().unwrap_or_default()
}

fn object(properties: Value, required: Option<Value>) -> JsonObject {
    let keys =
        [("type", Some("object".into())), ("properties", Some(properties)), ("required", required)];
    keys.into_iter().filter_map(|(key, value)| Some((key.into(), value?))).collect()
}

/// Every token of the list is paid for in every turn, so an argument is described only once.
fn input_schema(
    command: &Command,
    arguments: Option<&Value>,
    described: &mut BTreeSet<String>,
) -> JsonObject {
    let part = |key| arguments.and_then(|arguments| arguments.get(key));
    let mut properties = JsonObject::new();
    for (name, schema) in part("properties").and_then(Value::as_object).into_iter().flatten() {
        let mut property = shape(schema);
        let description = schema.get("description").and_then(Value::as_str).unwrap_or_default();
        let description = description.trim_end_matches("; - reads standard input");
        if !description.is_empty() && described.insert(format!("{name} {description}")) {
            property.insert("description".into(), description.into());
        }
        properties.insert(name.clone(), property.into());
    }
    if command.tier().is_some() && !matches!(command, Command::Open(_)) {
        properties.insert("tab".into(), json!({ "type": "integer" }));
    }
    if matches!(command, Command::Wait(_) | Command::Request(_) | Command::Download(_)) {
        properties.insert("timeout".into(), json!({ "type": "integer", "description": "In ms" }));
    }
    object(properties.into(), part("required").cloned())
}

/// A schema's type, choices and items: the subset that every model's API accepts.
fn shape(schema: &Value) -> JsonObject {
    let is_given = |value: &&Value| !value.is_null() && *value != "null";
    let listed =
        |key| schema.get(key).and_then(Value::as_array).into_iter().flatten().filter(is_given);
    let mut shaped = JsonObject::new();
    shaped.extend(listed("type").next().or(schema.get("type")).map(|t| ("type".into(), t.clone())));
    if listed("enum").next().is_some() {
        shaped.insert("enum".into(), listed("enum").cloned().collect());
    }
    if let Some(item) = schema.get("items").or(listed("prefixItems").next()) {
        shaped.insert("items".into(), shape(item).into());
    }
    shaped
}

impl Offer {
    /// What a call asks for, once the arguments that every tool takes are gone.
    pub fn work(&self, mut arguments: JsonObject) -> Outcome<Work> {
        let refuse = |why: String| Code::Usage.because(format!("{why} — see the tool's schema"));
        let known = self.tool.input_schema.get("properties");
        if let Some(key) = arguments.keys().find(|key| known.and_then(|k| k.get(key)).is_none()) {
            return Err(refuse(format!("{} has no argument {}", self.tool.name, excerpt(key))));
        }
        let wire = match &self.example {
            None => {
                let Some(Value::String(script)) = arguments.remove("commands") else {
                    return Err(refuse("commands must be a string".into()));
                };
                return Ok(Work::Batch(script));
            }
            Some(Command::Policy { action: Some(action) }) => {
                json!({ "policy": { "action": { <&str>::from(action): arguments } } })
            }
            Some(example) => match json!(example) {
                bare @ Value::String(_) => bare,
                _ => json!({ <&str>::from(example): arguments }),
            },
        };
        serde_path_to_error::deserialize(wire)
            .map(Work::One)
            .map_err(|error| refuse(shortened(&error.to_string(), 400).into_owned()))
    }
}
