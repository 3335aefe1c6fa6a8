//! A catalog as Puppet's compiler leaves it, before the agent adds markers and automatic edges.

use indexmap::IndexMap;
use itertools::Itertools;

use super::Input;
use crate::catalog::Origin;
use crate::error::Location;

pub type ResourceId = usize;

#[derive(Debug)]
pub struct Declarations {
    pub input: Input,
    /// In catalog order, with stages, classes and instances of defined types.
    pub resources: Vec<Resource>,
    /// Container and content. A contained class has several containers.
    pub containment: Vec<(ResourceId, ResourceId)>,
    pub relations: Vec<Relation>,
    /// The automatic edges as real Puppet gave them, modules' types included; `None` if it wasn't asked.
    pub automatic: Option<Vec<Relation>>,
    /// What could not be known from the input, for the report.
    pub assumed: Vec<String>,
}

#[derive(Debug, Clone)]
pub struct Resource {
    /// In lower case: `package`, `class`, `apache::vhost`.
    pub kind: String,
    pub title: String,
    /// As Puppet prints it: `Package[app]`, `Apache::Vhost[main]`.
    pub reference: String,
    /// Without `before`, `require`, `notify` and `subscribe`, which are relations.
    pub parameters: IndexMap<String, Value>,
    /// Its own and those that it inherits.
    pub tags: Vec<String>,
    /// A stage, a class, a node or an instance of a defined type.
    pub is_container: bool,
    pub location: Option<Location>,
}

/// Each of `from` comes before each of `to`.
#[derive(Debug, Clone)]
pub struct Relation {
    pub from: Vec<ResourceId>,
    pub to: Vec<ResourceId>,
    pub refresh: bool,
    pub origin: Origin,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Value {
    Undef,
    Bool(bool),
    /// As Puppet would print it.
    Number(String),
    /// Resource references are text too: `File[/etc/motd]`.
    Text(String),
    Array(Vec<Value>),
    Hash(IndexMap<String, Value>),
    Sensitive(Box<Value>),
}

/// A parameter that orders resources.
#[derive(Debug, Clone, Copy)]
pub(super) struct Ordering {
    pub name: &'static str,
    /// Whether the resource that has the parameter comes first.
    pub leads: bool,
    pub refresh: bool,
}

impl Ordering {
    pub const ALL: [Self; 4] = [
        Self { name: "require", leads: false, refresh: false },
        Self { name: "subscribe", leads: false, refresh: true },
        Self { name: "before", leads: true, refresh: false },
        Self { name: "notify", leads: true, refresh: true },
    ];

    pub fn relate(self, owner: ResourceId, others: Vec<ResourceId>, at: Option<Location>) -> Relation {
        let (from, to) = if self.leads { (vec![owner], others) } else { (others, vec![owner]) };
        Relation { from, to, refresh: self.refresh, origin: Origin::Parameter { name: self.name, at } }
    }
}

impl Value {
    /// Its text, if it is text and not sensitive.
    pub fn plain_text(&self) -> Option<&str> {
        match self {
            Self::Text(text) => Some(text),
            _ => None,
        }
    }

    /// As it reads inside a double-quoted string.
    pub fn interpolated(&self) -> String {
        match self {
            Self::Undef => String::new(),
            Self::Bool(truth) => truth.to_string(),
            Self::Number(text) | Self::Text(text) => text.clone(),
            Self::Array(items) => format!("[{}]", items.iter().map(Self::interpolated).join(", ")),
            Self::Hash(hash) => {
                format!(
                    "{{{}}}",
                    hash.iter().map(|(key, value)| format!("{key} => {}", value.interpolated())).join(", ")
                )
            }
            Self::Sensitive(_) => "Sensitive [value redacted]".to_owned(),
        }
    }

    /// What nested arrays hold, or else the value itself.
    pub(super) fn flattened(&self) -> Vec<&Self> {
        match self {
            Self::Array(items) => items.iter().flat_map(Self::flattened).collect(),
            _ => vec![self],
        }
    }

    /// The same without `undef`.
    pub fn leaves(&self) -> Vec<&Self> {
        self.flattened().into_iter().filter(|leaf| **leaf != Self::Undef).collect()
    }
}
