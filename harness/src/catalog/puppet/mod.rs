//! Puppet catalogs: from manifest text or compiled JSON to declarations, and from those to the graph.

mod declarations;

use std::path::PathBuf;

pub use declarations::{Declarations, Relation, Resource, ResourceId, Value};

use super::{Graph, Text, Wanted};
use crate::error::{InputError, Result};

#[derive(Debug)]
pub struct Catalog {
    pub declarations: Declarations,
    pub graph: Graph,
    pub wanted: Vec<Wanted>,
}

impl Catalog {
    /// Adds what Puppet adds before it applies anything: markers and automatic edges.
    pub fn new(_declarations: Declarations) -> Result<Self, InputError> {
        todo!()
    }
}

/// A catalog as the user gave it.
#[derive(Debug, Clone)]
pub struct Input {
    pub form: Form,
    pub text: Text,
    pub modulepath: Vec<PathBuf>,
    /// The text of a YAML or JSON file of facts.
    pub facts: Option<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Form {
    Manifest,
    Compiled,
}

/// Real Puppet, for what pkgdrill does not read itself.
pub trait Compiler: Sync {
    /// The compiled catalog of `input` as JSON, with the automatic edges of its modules' types.
    fn compile(&self, input: &Input) -> Result<String>;
}

pub fn load(_input: Input, _compiler: &dyn Compiler) -> Result<Catalog> {
    todo!()
}
