//! The common data types of parameters.

use super::evaluator::{Evaluator, ScopeId};
use super::syntax::{Expression, Form};
use super::{Outcome, Stop};
use crate::catalog::puppet::Value;

const DATA_TYPES: &str = "Any Array Binary Boolean Callable CatalogEntry Collection Data Default Deferred Enum Float Hash \
    Integer NotUndef Numeric Optional Pattern Regexp Resource RichData Scalar ScalarData SemVer SemVerRange Sensitive \
    String Struct Timespan Timestamp Tuple Type Undef URI Variant";

pub fn is_data_type(name: &str) -> bool {
    DATA_TYPES.split_whitespace().any(|known| known == name)
}

impl Evaluator<'_> {
    pub fn is_instance(&mut self, value: &Value, data_type: &Expression, scope: ScopeId) -> Outcome<bool> {
        let beyond = || Stop::beyond(data_type.at, "this data type");
        let Form::Type(name, arguments) = &data_type.form else { return Err(beyond()) };
        Ok(match (name.as_str(), arguments.as_slice(), value) {
            ("Any", [], _) => true,
            ("Undef", [], _) => *value == Value::Undef,
            ("Boolean", [], _) => matches!(value, Value::Bool(_)),
            ("Data", [], _) => !matches!(value, Value::Sensitive(_)),
            ("Scalar" | "ScalarData", [], _) => matches!(value, Value::Bool(_) | Value::Number(_) | Value::Text(_)),
            ("Optional", [inner], _) => *value == Value::Undef || self.is_instance(value, inner, scope)?,
            ("NotUndef", inner, _) => *value != Value::Undef && self.are_instances([value], inner.first(), scope)?,
            ("Variant", options, _) => {
                options.iter().try_fold(false, |found, option| Ok(found || self.is_instance(value, option, scope)?))?
            }
            ("Enum", options @ [_, ..], _) => match self.values(options, scope)? {
                options if options.iter().all(|option| option.plain_text().is_some()) => options.contains(value),
                _ => return Err(beyond()),
            },
            ("String", bounds, Value::Text(text)) => self.is_within(text.chars().count() as f64, bounds, scope)?,
            ("Integer" | "Float" | "Numeric", bounds, Value::Number(number)) => {
                let excluded = if number.contains('.') { "Integer" } else { "Float" };
                name != excluded && self.is_within(number.parse().map_err(|_| beyond())?, bounds, scope)?
            }
            ("Sensitive", inner, Value::Sensitive(content)) => {
                self.are_instances([&**content], inner.first(), scope)?
            }
            ("Array", _, Value::Array(items)) => {
                self.are_instances(items, arguments.first(), scope)?
                    && self.is_within(items.len() as f64, arguments.get(1..).unwrap_or_default(), scope)?
            }
            ("Hash", _, Value::Hash(hash)) => {
                let keys: Vec<_> = hash.keys().cloned().map(Value::Text).collect();
                self.are_instances(&keys, arguments.first(), scope)?
                    && self.are_instances(hash.values(), arguments.get(1), scope)?
                    && self.is_within(hash.len() as f64, arguments.get(2..).unwrap_or_default(), scope)?
            }
            ("String" | "Integer" | "Float" | "Numeric" | "Sensitive" | "Array" | "Hash", ..) => false,
            _ => return Err(beyond()),
        })
    }

    fn are_instances<'v>(
        &mut self,
        values: impl IntoIterator<Item = &'v Value>,
        data_type: Option<&Expression>,
        scope: ScopeId,
    ) -> Outcome<bool> {
        let Some(data_type) = data_type else { return Ok(true) };
        values.into_iter().try_fold(true, |all, value| Ok(all && self.is_instance(value, data_type, scope)?))
    }

    /// `bounds` holds nothing, the least, or the least and the most.
    fn is_within(&mut self, number: f64, bounds: &[Expression], scope: ScopeId) -> Outcome<bool> {
        let mut range = [f64::NEG_INFINITY, f64::INFINITY];
        for (limit, bound) in range.iter_mut().zip(bounds) {
            *limit =
                self.value(bound, scope)?.interpolated().parse().map_err(|_| Stop::beyond(bound.at, "this bound"))?;
        }
        Ok((range[0]..=range[1]).contains(&number))
    }
}
