//! Salt's states as a lowstate that has only the listed arguments, with tokens in them.

use std::collections::BTreeSet;

use itertools::Itertools;
use serde_json::{Value, json};

use super::manifest::Rule;
use super::tokens::{Tokens, is_among};
use crate::catalog::salt::{Catalog, Kind, State};

const REBOOT: &str = "system.reboot";

/// `None` for an argument that is left out, unless it is true or false.
fn rule(argument: &str) -> Option<Rule> {
    Some(match argument {
        "pkgs" => Rule::Package,
        "version" => Rule::Version,
        "onlyif" | "unless" => Rule::Command,
        "contents" | "text" => Rule::Text,
        _ if is_among("dir_mode enabled init_delay mode priority retry success_retcodes timeout", argument) => {
            Rule::Switch
        }
        _ if is_among("baseurl creates cwd group mirrorlist source target user", argument) => Rule::Place,
        _ if is_among("disableexcludes disablerepo enablerepo fromrepo", argument) => Rule::Repos,
        _ => return None,
    })
}

/// A call of any other function may have secrets for keys.
fn is_kept(state: &State) -> bool {
    state.is_modelled && (state.module != "module" || state.name == REBOOT || state.has(REBOOT))
}

impl Tokens<'_> {
    pub fn lowstate(&mut self, catalog: &Catalog, notes: &mut Vec<String>) -> String {
        let mut chunks = catalog.states.iter().zip(1..).map(|(state, order)| self.chunk(state, order)).collect_vec();
        let targets =
            chunks.iter().map(|it| json!({ it["state"].as_str().unwrap_or_default(): it["__id__"] })).collect_vec();
        let mut add = |from: usize, key: &str, target: Value| match &mut chunks[from][key] {
            Value::Array(list) => list.push(target),
            unset => *unset = json!([target]),
        };
        for (from, state) in catalog.states.iter().enumerate() {
            for requisite in state.requisites.iter().filter(|it| it.kind != Kind::Prerequired) {
                match &requisite.targets {
                    Some(found) => found.iter().for_each(|&to| add(from, requisite.kind.into(), targets[to].clone())),
                    None => add(from, requisite.kind.into(), json!({ "id": self.hide(&requisite.written) })),
                }
            }
        }
        for listening in &catalog.listening {
            for (&from, &to) in listening.listeners.iter().flatten().cartesian_product(listening.to.iter().flatten()) {
                add(from, "listen", targets[to].clone());
            }
        }
        let foreign =
            catalog.states.iter().filter(|it| !is_kept(it)).map(|it| format!("{}.{}", it.module, it.function));
        let foreign = BTreeSet::from_iter(foreign).iter().join(", ");
        if !foreign.is_empty() {
            notes.push(format!("states that the simulator can't apply only hold their places in the graph: {foreign}"));
        }
        Value::from(chunks).to_string()
    }

    fn chunk(&mut self, state: &State, order: usize) -> Value {
        let id = self.hide(&state.reference);
        if !is_kept(state) {
            return json!({ "__id__": id, "state": "test", "fun": "nop", "order": order });
        }
        let name = match state.module.as_str() {
            "module" if state.name == REBOOT => REBOOT.into(),
            "pkg" => self.package(&state.name),
            "service" => self.unit(&state.name),
            "cmd" => self.command(&state.name),
            "module" | "test" => self.hide(&state.name),
            _ => self.place(&state.name),
        };
        let mut chunk =
            json!({ "__id__": id, "state": state.module, "fun": state.function, "name": name, "order": order });
        let steering = ["creates", "failhard", "onlyif", "retry", "unless"].into_iter().filter(|key| state.has(key));
        for (key, value) in state.own_arguments().chain(steering.map(|key| (key, state.get(key)))) {
            match (rule(key), value) {
                _ if key == REBOOT => chunk[key] = json!([]),
                _ if key.starts_with("__") || state.unmodelled.iter().any(|unknown| unknown == key) => {}
                // A file from a server is known by its text if that is at hand, and else by its URL.
                (_, Value::String(url)) if key == "source" && !url.starts_with('/') => {
                    chunk["contents"] = self.hide(state.served.as_ref().unwrap_or(url)).into();
                }
                (Some(rule), _) => chunk[key] = self.json(value, rule),
                (None, Value::Bool(_)) => chunk[key] = value.clone(),
                (None, _) => {}
            }
        }
        chunk
    }

    fn json(&mut self, value: &Value, rule: Rule) -> Value {
        match value {
            Value::Null | Value::Bool(_) => value.clone(),
            Value::Number(_) if matches!(rule, Rule::Switch | Rule::Version) => value.clone(),
            Value::Number(number) => self.text(&number.to_string(), rule).into(),
            Value::String(text) => self.text(text, rule).into(),
            Value::Array(items) => items.iter().map(|item| self.json(item, rule)).collect(),
            Value::Object(entries) => {
                let of_values = if rule == Rule::Package { Rule::Version } else { rule };
                entries.iter().map(|(key, value)| (self.text(key, rule), self.json(value, of_values))).collect()
            }
        }
    }
}
