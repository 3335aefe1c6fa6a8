//! Puppet catalogs: from manifest text or compiled JSON to declarations, and from those to the graph.

mod compiled;
mod declarations;
mod load;
mod manifest;
pub mod modules;
pub mod names;

use std::path::PathBuf;

pub use compiled::standard_json;
pub use declarations::{Declarations, Relation, Resource, ResourceId, Value};
pub use load::load;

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
    /// JSON with the automatic edges and aliases of its modules' types, and for a manifest the compiled catalog too.
    fn compile(&self, input: &Input) -> Result<String>;
}
