//! A Puppet catalog as a plain manifest that has only the listed parameters, with tokens in them.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use indexmap::IndexMap;
use itertools::Itertools;
use regex::Regex;

use super::tokens::{Tokens, is_among, is_version};
use crate::catalog::puppet::types::Spec;
use crate::catalog::puppet::{Catalog, Resource, Value, names};

const SWITCHES: &str = "age allow_virtual allowdupe apply enable enabled ensure ensure_newline force gid hasrestart \
    hasstatus install_only links managehome membership mode noop order priority provider purge recurse recurselimit \
    refreshonly replace returns rmdirs size system timeout tries try_sleep uid unless_system_user unless_uid when";
const CHOICES: &str = "absent alpha directory dnf false file finished follow groupadd immediately inclusive inf \
    installed latest link manage mask minimum no notlink numeric pending posix present purged redhat refreshed remote \
    rpm running shell stopped systemd true useradd yes yum yum3 zypper attempts interval splay until";
const PLACES: &str = "baseurl creates cwd group groups home ignore matches metalink mirrorlist owner path shell source \
    tag target user";
const COMMANDS: &str = "command onlyif refresh restart start status stop unless";
const TEXTS: &str = "comment content descr message password";

/// A number, perhaps with a unit, or a symbolic mode.
static AMOUNT: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"^(-?[0-9]{1,10}(\.[0-9]+)?[a-zA-Z]?|([ugoa]*([-+=][rwxXstugo]*)+,?)+)$").unwrap());

#[derive(Clone, Copy, PartialEq)]
pub enum Rule {
    Switch,
    Version,
    Place,
    SearchPath,
    /// With commas between them.
    Repos,
    Package,
    Unit,
    /// The type that a `resources` purges.
    Type,
    Command,
    ManagerOption,
    Text,
}

/// `None` for a parameter that is left out.
fn rule(kind: &str, parameter: &str) -> Option<Rule> {
    Some(match (kind, parameter) {
        ("package", "name") => Rule::Package,
        ("package", "ensure") => Rule::Version,
        ("package", "install_options" | "uninstall_options") => Rule::ManagerOption,
        ("service", "name") => Rule::Unit,
        ("resources", "name") => Rule::Type,
        ("exec", "path") => Rule::SearchPath,
        ("exec" | "notify" | "reboot" | "anchor", "name") => Rule::Text,
        (_, "name") => Rule::Place,
        _ if is_among(SWITCHES, parameter) => Rule::Switch,
        _ if is_among(PLACES, parameter) => Rule::Place,
        ("exec" | "service", _) if is_among(COMMANDS, parameter) => Rule::Command,
        _ if is_among(TEXTS, parameter) => Rule::Text,
        _ => return None,
    })
}

impl Tokens<'_> {
    pub fn manifest(&mut self, catalog: &Catalog, notes: &mut Vec<String>) -> String {
        let mut foreign = BTreeSet::new();
        let declared = catalog.declarations.resources.iter().zip(catalog.inventory.items());
        let kept = declared.filter_map(|(resource, item)| match item.spec {
            Spec::Container | Spec::Setting => None,
            Spec::Unknown { .. } => {
                foreign.insert(&resource.kind);
                Some(self.stand_in(resource))
            }
            _ => Some(self.resource(resource)),
        });
        let manifest = catalog.flatten(&kept.collect_vec().iter().collect_vec());
        if !foreign.is_empty() {
            let kinds = foreign.iter().join(", ");
            notes
                .push(format!("resources of an unknown type or provider only hold their places in the graph: {kinds}"));
        }
        manifest
    }

    fn stand_in(&mut self, resource: &Resource) -> Resource {
        let parameters = [("command", Value::Text("/usr/bin/true".into())), ("refreshonly", Value::Bool(true))];
        Resource {
            kind: "exec".into(),
            title: names::reference(&resource.kind, &self.hide(&resource.title)),
            parameters: parameters.map(|(name, value)| (name.into(), value)).into(),
            ..resource.clone()
        }
    }

    fn resource(&mut self, resource: &Resource) -> Resource {
        let Resource { kind, title, parameters: own, .. } = resource;
        let mut parameters = IndexMap::new();
        if kind == "exec" && !own.contains_key("command") {
            let command = own.get("name").cloned().unwrap_or_else(|| Value::Text(title.clone()));
            parameters.insert("command".to_owned(), self.value(&command, Rule::Command));
        }
        for (name, value) in own {
            let Some(rule) = rule(kind, name) else { continue };
            let kept = match value {
                // An array of guards holds commands, and any other command's array holds its words.
                Value::Array(guards) if is_among("onlyif unless", name) => {
                    Value::Array(guards.iter().map(|guard| self.value(guard, rule)).collect())
                }
                _ => self.value(value, rule),
            };
            parameters.insert(name.clone(), kept);
        }
        let title = self.text(title, rule(kind, "name").unwrap_or(Rule::Text));
        Resource { title, parameters, ..resource.clone() }
    }

    fn value(&mut self, value: &Value, rule: Rule) -> Value {
        match value {
            Value::Undef | Value::Bool(_) => value.clone(),
            Value::Number(digits) if rule == Rule::Switch => Value::Number(digits.clone()),
            Value::Number(text) | Value::Text(text) => Value::Text(self.text(text, rule)),
            Value::Array(words) if rule == Rule::Command => {
                let words = self.command_words(&words.iter().map(Value::interpolated).collect_vec());
                Value::Array(words.into_iter().map(Value::Text).collect())
            }
            Value::Array(items) => Value::Array(items.iter().map(|item| self.value(item, rule)).collect()),
            Value::Hash(options) => {
                let option = |(key, value): (&String, &Value)| {
                    let values = value.leaves().into_iter().map(Value::interpolated).join(",");
                    Value::Text(self.text(&format!("{key}={values}"), rule))
                };
                Value::Array(options.iter().map(option).collect())
            }
            Value::Sensitive(inner) if self.verbatim || matches!(rule, Rule::Switch | Rule::Version) => {
                self.value(inner, rule)
            }
            Value::Sensitive(inner) => {
                let text = inner.interpolated();
                let is_path = rule == Rule::Command || (rule == Rule::Place && text.contains('/'));
                Value::Text(format!("{}{}", if is_path { "/opt/" } else { "" }, self.hide(&text)))
            }
        }
    }

    pub fn text(&mut self, text: &str, rule: Rule) -> String {
        match rule {
            Rule::Switch | Rule::Version if is_among(CHOICES, &text.to_lowercase()) => text.into(),
            Rule::Switch if AMOUNT.is_match(text) => text.into(),
            Rule::Version if is_version(text) || self.is_known_version(text) => text.into(),
            Rule::Type if names::KNOWN_TYPES.contains(&text) => text.into(),
            Rule::Switch | Rule::Place => self.place(text),
            Rule::SearchPath => text.split(':').map(|folder| self.place(folder)).join(":"),
            Rule::Repos => text.split(',').map(|repo| self.name(repo)).join(","),
            Rule::Package => self.package(text),
            Rule::Unit => self.unit(text),
            Rule::Command => self.command(text),
            Rule::ManagerOption => self.manager_argument(text),
            Rule::Text | Rule::Version | Rule::Type => self.hide(text),
        }
    }
}
