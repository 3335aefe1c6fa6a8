//! Puppet catalogs: from manifest text or compiled JSON to declarations, and from those to the graph.

mod automatic;
mod compiled;
mod declarations;
mod flatten;
mod graph;
#[cfg(test)]
mod graph_tests;
mod inventory;
mod load;
mod manifest;
pub mod modules;
pub mod names;
pub mod types;

use std::path::PathBuf;

pub use compiled::standard_json;
pub use declarations::{Declarations, Relation, Resource, ResourceId, Value};
pub use graph::Layout;
pub use inventory::Inventory;
pub use load::load;

use super::{Text, Wanted};
use crate::error::{InputError, Result};

#[derive(Debug)]
pub struct Catalog {
    pub declarations: Declarations,
    pub inventory: Inventory,
    pub layout: Layout,
    pub wanted: Vec<Wanted>,
}

impl Catalog {
    /// Adds what Puppet adds before it applies anything: markers and automatic edges.
    pub fn new(declarations: Declarations) -> Result<Self, InputError> {
        let inventory = Inventory::read(&declarations)?;
        let layout = Layout::new(&declarations, &inventory);
        let wanted = layout.subjects.iter().filter_map(|&id| inventory.items()[id].wanted()).collect();
        Ok(Self { declarations, inventory, layout, wanted })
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
    /// Where no facts name a system, it is compiled for SLES, and not for EL.
    pub is_for_suse: bool,
}

impl Input {
    pub fn new(form: Form, text: Text) -> Self {
        Self { form, text, modulepath: Vec::new(), facts: None, is_for_suse: false }
    }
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
