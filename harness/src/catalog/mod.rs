//! What an agent is asked to apply: resources, and edges that each know their origin.

mod graph;
pub mod puppet;
mod text;
mod wanted;

pub use graph::{Edge, Graph, Node, NodeId, NodeKind, Origin};
pub use text::Text;
pub use wanted::{FileWish, PackageWish, Wanted, WantedState};

#[derive(Debug)]
pub enum Catalog {
    Puppet(puppet::Catalog),
}

impl Catalog {
    pub fn graph(&self) -> &Graph {
        let Self::Puppet(catalog) = self;
        &catalog.layout.graph
    }

    pub fn asks_for_batching(&self) -> bool {
        let Self::Puppet(catalog) = self;
        let asks = |spec: &_| matches!(spec, puppet::types::Spec::Package(package) if package.asks_for_batching);
        catalog.inventory.items().iter().any(|item| asks(&item.spec))
    }

    /// What its package, file and service resources ask for, in catalog order.
    pub fn wanted(&self) -> &[Wanted] {
        let Self::Puppet(catalog) = self;
        &catalog.wanted
    }
}
