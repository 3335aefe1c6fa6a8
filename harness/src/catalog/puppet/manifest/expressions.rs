//! Values and variables.

use itertools::Itertools;

use super::evaluator::{Evaluator, Mention, ScopeId, TOP};
use super::syntax::{Expression, Form};
use super::{DEEPEST_NESTING, Outcome, Stop, data_types};
use crate::catalog::puppet::Value;
use crate::catalog::puppet::names::{self, split_reference};

/// What the names of Facter's facts and of Puppet's own variables start with.
const SUPPLIED_VARIABLES: &str = "aio_ architecture augeas caller_module_name client disks dmi domain environment facter \
    facts filesystems fips_ fqdn hardware hostname hypervisors identity interfaces ipaddress is_virtual kernel \
    load_averages lsb macaddress memory module_name mountpoints networking operatingsystem os partitions path processor \
    puppet ruby selinux server settings:: ssh system_uptime timezone trusted uptime virtual";

/// Roughly its bytes in memory; `None` if it nests too deep.
pub fn weight(value: &Value, depth: usize) -> Option<usize> {
    let inner = |value| weight(value, depth + 1);
    let content = match value {
        _ if depth > DEEPEST_NESTING => return None,
        Value::Undef | Value::Bool(_) => 0,
        Value::Number(text) | Value::Text(text) => text.len(),
        Value::Array(items) => items.iter().map(inner).sum::<Option<usize>>()?,
        Value::Hash(hash) => hash.iter().map(|(key, value)| Some(key.len() + inner(value)?)).sum::<Option<usize>>()?,
        Value::Sensitive(content) => inner(content)?,
    };
    Some(size_of::<Value>() + content)
}

/// References are held as text, but Puppet prints them in another way inside a string.
fn holds_reference(value: &Value) -> bool {
    match value {
        Value::Text(text) => text.starts_with(|c: char| c.is_ascii_uppercase()) && split_reference(text).is_some(),
        Value::Array(items) => items.iter().any(holds_reference),
        Value::Hash(hash) => hash.values().any(holds_reference),
        _ => false,
    }
}

impl Evaluator<'_> {
    pub fn value(&mut self, expression: &Expression, scope: ScopeId) -> Outcome<Value> {
        let at = expression.at;
        let value = match &expression.form {
            Form::Literal(value) => value.clone(),
            Form::Interpolated(parts) => {
                let mut text = String::new();
                for part in parts {
                    let value = self.value(part, scope)?;
                    if !matches!(part.form, Form::Literal(_)) && holds_reference(&value) {
                        return Err(Stop::beyond(part.at, "a reference inside a string"));
                    }
                    text.push_str(&value.interpolated());
                }
                Value::Text(text)
            }
            Form::Variable(name) => self.variable(name, scope, at)?.clone(),
            Form::Array(items) => Value::Array(self.values(items, scope)?),
            Form::Hash(entries) => {
                let entry = |(key, value): &(Expression, Expression)| match self.value(key, scope)? {
                    Value::Text(key) => Ok((key, self.value(value, scope)?)),
                    _ => Err(Stop::beyond(key.at, "a key that is not a string")),
                };
                let entries: Vec<_> = entries.iter().map(entry).try_collect()?;
                if let Some(key) = entries.iter().map(|(key, _)| key).duplicates().next() {
                    return Err(Stop::mistake(at, format!("this hash has the key `{key}` twice")));
                }
                Value::Hash(entries.into_iter().collect())
            }
            Form::Type(name, titles) => self.references(name, titles, scope, at)?,
            Form::Element(whole, keys) => {
                let keys = self.values(keys, scope)?;
                match &whole.form {
                    Form::Variable(name) => element(self.variable(name, scope, at)?, &keys, at)?,
                    _ => element(&self.value(whole, scope)?, &keys, at)?,
                }
            }
            Form::Sensitive(content) => match self.value(content, scope)? {
                sensitive @ Value::Sensitive(_) => sensitive,
                content => Value::Sensitive(Box::new(content)),
            },
        };
        self.spend(weight(&value, 0).ok_or_else(|| Stop::too_deep(at))?, at)?;
        Ok(value)
    }

    pub fn values(&mut self, expressions: &[Expression], scope: ScopeId) -> Outcome<Vec<Value>> {
        expressions.iter().map(|expression| self.value(expression, scope)).collect()
    }

    fn references(&mut self, name: &str, titles: &[Expression], scope: ScopeId, at: usize) -> Outcome<Value> {
        if titles.is_empty() || data_types::is_data_type(name) {
            return Err(Stop::beyond(at, format!("the type `{name}` as a value")));
        }
        let kind = names::normalize(name);
        let titles = self.values(titles, scope)?;
        let spell = |title: &Value| match title.plain_text() {
            Some(title) => Ok(Value::Text(names::reference(&kind, title))),
            None => Err(Stop::mistake(at, format!("the title in `{name}[…]` must be a string"))),
        };
        match titles.as_slice() {
            [title] if !matches!(title, Value::Array(_)) => spell(title),
            _ => titles.iter().flat_map(Value::leaves).map(spell).collect::<Outcome<_>>().map(Value::Array),
        }
    }

    /// The references that an expression holds, however they are nested.
    pub fn mentions(&mut self, expression: &Expression, scope: ScopeId) -> Outcome<Vec<Mention>> {
        let at = expression.at;
        let mention = |value: &Value| match value.plain_text() {
            Some(text) if split_reference(text).is_some() => Ok(Mention { reference: text.to_owned(), at }),
            _ => Err(Stop::mistake(at, "expected a reference such as `Package['app']`")),
        };
        self.value(expression, scope)?.leaves().into_iter().map(mention).collect()
    }

    pub fn assign(&mut self, name: &str, value: Value, scope: ScopeId, at: usize) -> Outcome<()> {
        let is_reserved = matches!(name, "facts" | "trusted" | "server_facts" | "module_name")
            || (name == "environment" && scope == TOP);
        if is_reserved || name.contains("::") || !name.starts_with(|c: char| c.is_ascii_lowercase() || c == '_') {
            return Err(Stop::mistake(at, format!("`${name}` can't be assigned to")));
        }
        match self.scopes[scope].variables.insert(name.to_owned(), value) {
            None => Ok(()),
            Some(_) => Err(Stop::mistake(at, format!("`${name}` has a value already, and Puppet assigns only once"))),
        }
    }

    fn variable(&self, name: &str, scope: ScopeId, at: usize) -> Outcome<&Value> {
        // These hold what a regular expression matched, and nothing has.
        if name.bytes().all(|byte| byte.is_ascii_digit()) {
            return Ok(&Value::Undef);
        }
        if self.unbound.contains(&name) {
            return Err(Stop::mistake(
                at,
                format!("a default can use only the parameters before it, and `${name}` is not one"),
            ));
        }
        let (start, last_resort, leaf) = match name.rsplit_once("::") {
            None => (Some(scope), Some(TOP), name),
            Some(("", leaf)) => (Some(TOP), None, leaf),
            Some((class, leaf)) => (self.class_scopes.get(class.trim_start_matches("::")).copied(), None, leaf),
        };
        let visible = std::iter::successors(start, |&scope| self.scopes[scope].inherited).chain(last_resort);
        let mut tables = visible.map(|scope| &self.scopes[scope].variables);
        let all_tables = tables.clone();
        tables.find_map(|variables| variables.get(leaf)).ok_or_else(|| {
            let bare = name.trim_start_matches("::");
            let may_be_supplied = self.input.facts.is_some()
                || !self.input.modulepath.is_empty()
                || SUPPLIED_VARIABLES.split_whitespace().any(|start| bare.starts_with(start));
            if may_be_supplied {
                return Stop::beyond(at, format!("`${name}`"));
            }
            let mut known: Vec<_> = all_tables.flat_map(|variables| variables.keys()).collect();
            known.sort();
            Stop::mistake(at, format!("unknown variable `${name}`"))
                .help("a variable needs a value before its first use; in double quotes, `\\$` is a dollar sign")
                .suggest(leaf, known)
        })
    }
}

fn element(whole: &Value, keys: &[Value], at: usize) -> Outcome<Value> {
    let found = keys.iter().try_fold(whole, |whole, key| match (whole, key) {
        (Value::Hash(hash), Value::Text(key)) => Ok(hash.get(key).unwrap_or(&Value::Undef)),
        (Value::Array(items), Value::Number(number)) if let Ok(index) = number.parse::<isize>() => {
            let index = if index < 0 { items.len().checked_add_signed(index) } else { Some(index.unsigned_abs()) };
            Ok(index.and_then(|index| items.get(index)).unwrap_or(&Value::Undef))
        }
        (Value::Undef, _) => Err(Stop::mistake(at, "`[…]` can't take an element of `undef`")),
        _ => Err(Stop::beyond(at, "this use of `[…]`")),
    });
    found.cloned()
}
