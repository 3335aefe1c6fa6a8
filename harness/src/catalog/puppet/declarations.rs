//! A catalog as Puppet's compiler leaves it, before the agent adds markers and automatic edges.

use indexmap::IndexMap;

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
