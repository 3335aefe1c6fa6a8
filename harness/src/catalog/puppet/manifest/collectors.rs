//! Collectors and `realize`, which run again after each round of defined types.

use indexmap::IndexSet;

use super::evaluator::{Draft, Evaluator, ScopeId, Settings, Side};
use super::syntax::{Attribute, Expression, Query};
use super::{Outcome, Stop};
use crate::catalog::puppet::{ResourceId, Value};

pub struct Collector<'p> {
    kind: String,
    query: Option<Query<Value>>,
    overrides: Settings<'p>,
    scope: ScopeId,
    at: usize,
    pub collected: IndexSet<ResourceId>,
    /// What stands to its left in a chain, and takes its place if it finds nothing.
    pub stand_in: Option<Side>,
}

/// Puppet's `==`, which ignores the case of ASCII letters.
fn equals(left: &Value, right: &Value) -> bool {
    match (left, right) {
        (Value::Text(left), Value::Text(right)) => left.eq_ignore_ascii_case(right),
        (Value::Number(left), Value::Number(right)) => left.parse::<f64>() == right.parse::<f64>(),
        (Value::Array(left), Value::Array(right)) => {
            left.len() == right.len() && left.iter().zip(right).all(|(left, right)| equals(left, right))
        }
        _ => left == right,
    }
}

impl<'p> Evaluator<'p> {
    pub fn add_collector(
        &mut self,
        kind: &str,
        query: Option<&Query<Expression>>,
        overrides: &[Attribute],
        scope: ScopeId,
        at: usize,
    ) -> Outcome<usize> {
        if kind == "class" {
            return Err(Stop::mistake(at, "classes can't be collected"));
        }
        self.resource_type(kind, at)?;
        let overrides = self.settings(overrides, scope, true)?;
        let query = query.map(|query| self.query(query, scope)).transpose()?;
        let (kind, collected) = (kind.to_owned(), IndexSet::new());
        self.collectors.push(Collector { kind, query, overrides, scope, at, collected, stand_in: None });
        Ok(self.collectors.len() - 1)
    }

    fn query(&mut self, query: &Query<Expression>, scope: ScopeId) -> Outcome<Query<Value>> {
        let mut each = |parts: &[_]| parts.iter().map(|part| self.query(part, scope)).collect::<Outcome<_>>();
        Ok(match query {
            Query::All(parts) => Query::All(each(parts)?),
            Query::Any(parts) => Query::Any(each(parts)?),
            Query::Comparison { attribute, equal, value } => {
                let mut value = self.value(value, scope)?;
                if attribute == "tag" && *equal {
                    let tags = value.leaves().into_iter().map(|tag| Value::Text(tag.interpolated().to_lowercase()));
                    value = Value::Array(tags.collect());
                }
                Query::Comparison { attribute: attribute.clone(), equal: *equal, value }
            }
        })
    }

    fn matches(&self, query: &Query<Value>, draft: &Draft<'_>) -> bool {
        match query {
            Query::All(parts) => parts.iter().all(|part| self.matches(part, draft)),
            Query::Any(parts) => parts.iter().any(|part| self.matches(part, draft)),
            Query::Comparison { attribute, equal: true, value: Value::Array(tags) } if attribute == "tag" => {
                let declarer = |draft: &&Draft<'_>| draft.at.map(|_| &self.drafts[self.scopes[draft.scope].resource]);
                std::iter::successors(Some(draft), declarer)
                    .any(|draft| tags.iter().filter_map(Value::plain_text).any(|tag| draft.tags.contains(tag)))
            }
            Query::Comparison { attribute, equal, value } if attribute == "title" => {
                value.plain_text().is_some_and(|title| title.eq_ignore_ascii_case(&draft.title)) == *equal
            }
            Query::Comparison { attribute, equal, value } => match draft.value(attribute).unwrap_or(&Value::Undef) {
                Value::Array(items) if *equal => items.iter().any(|item| equals(item, value)),
                own => equals(own, value) == *equal,
            },
        }
    }

    /// The resources that might match. A manifest may have a collector for each title, so those are looked up.
    fn candidates(&self, collector: &Collector<'_>) -> &[ResourceId] {
        let found = match &collector.query {
            Some(Query::Comparison { attribute, equal: true, value: Value::Text(title) }) if attribute == "title" => {
                self.by_title.get(&title.to_ascii_lowercase())
            }
            _ => self.by_kind.get(&collector.kind),
        };
        found.map_or(&[], Vec::as_slice)
    }

    /// One round of collectors. Says whether any found something new.
    pub fn collect(&mut self) -> Outcome<bool> {
        let unrealized = self.to_realize.len();
        self.to_realize.retain(|mention| {
            self.index.find_reference(&mention.reference).map(|id| self.drafts[id].is_virtual = false).is_none()
        });
        let mut found_something = self.to_realize.len() < unrealized;
        if !self.collectors.is_empty() {
            for (id, draft) in self.drafts.iter().enumerate().skip(self.titles_indexed) {
                self.by_title.entry(draft.title.to_ascii_lowercase()).or_default().push(id);
            }
            self.titles_indexed = self.drafts.len();
        }
        for collector in 0..self.collectors.len() {
            found_something |= self.run_collector(collector)?;
        }
        Ok(found_something)
    }

    fn run_collector(&mut self, number: usize) -> Outcome<bool> {
        let collector = &self.collectors[number];
        let is_new_match = |id: &ResourceId| {
            let draft = &self.drafts[*id];
            draft.kind == collector.kind
                && collector.query.as_ref().is_none_or(|query| self.matches(query, draft))
                && !collector.collected.contains(id)
        };
        let found: Vec<_> = self.candidates(collector).iter().copied().filter(is_new_match).collect();
        let (source, at) = (self.scopes[collector.scope].source, collector.at);
        let mut overrides = collector.overrides.clone();
        if !overrides.is_empty() && !found.is_empty() {
            self.add_defaults(&mut overrides, &collector.kind, collector.scope);
            self.privilege(source);
            found.iter().try_for_each(|&id| self.override_settings(id, source, &overrides, at))?;
        }
        self.spend(32 * found.len(), at)?;
        found.iter().for_each(|&id| self.drafts[id].is_virtual = false);
        self.collectors[number].collected.extend(&found);
        Ok(!found.is_empty())
    }
}
