//! The JSON Schema of a scenario file.

use schemars::Schema;
use schemars::generate::SchemaSettings;
use schemars::transform::RecursiveTransform;
use serde_json::{Value, json};
use strum::VariantNames;

use super::format::ScenarioKeys;
use super::{CheckName, Status};

pub fn schema() -> Value {
    // Editors know draft 7 best.
    let settings = SchemaSettings::draft07().with_transform(RecursiveTransform(loosen));
    let mut schema = settings.into_generator().into_root_schema_for::<ScenarioKeys>().to_value();
    schema["title"] = json!("pkgdrill scenario");
    let definitions = &mut schema["definitions"];
    if let Some(steps) = definitions["StepKeys"]["oneOf"].as_array_mut() {
        steps.push(json!({"enum": ["apply", "settle"]}));
    }
    definitions["ManagerWord"]["enum"] = json!(["dnf", "dnf4", "dnf5", "zypper"]);
    definitions["ExpectKeys"]["properties"]["resources"]["additionalProperties"] = json!({"enum": Status::VARIANTS});
    let check = json!({"enum": CheckName::VARIANTS});
    let finding = json!({"anyOf": [check, {"type": "object", "propertyNames": check}]});
    let findings = json!([finding, {"type": ["array", "null"], "items": finding}]);
    definitions["ExpectKeys"]["properties"]["findings"]["anyOf"] = findings.clone();
    schema["properties"]["ignore"]["anyOf"] = findings;
    schema
}

/// Admits what the reader does: any scalar as text, nothing as empty, and a lone value as a list of one.
fn loosen(schema: &mut Schema) {
    schema.remove("default");
    let Some(kind) = schema.get("type").filter(|_| schema.get("enum").is_none() && schema.get("const").is_none())
    else {
        return;
    };
    let is = |name: &str| kind == name || kind.as_array().is_some_and(|kinds| kinds.contains(&json!(name)));
    let kinds = if is("array") {
        json!(["array", "object", "string", "number", "boolean", "null"])
    } else if is("object") && !is("string") && schema.get("required").is_none() {
        json!(["object", "null"])
    } else if is("string") && !is("object") {
        json!(["string", "number", "boolean", "null"])
    } else {
        return;
    };
    schema.insert("type".into(), kinds);
}
