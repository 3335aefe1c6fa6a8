//! The built-in agents. They see only a [`Host`], so they run on the simulator and in containers alike.

pub mod batch;
mod machine;
mod puppet;
pub mod salt;
mod schedule;

use std::sync::Arc;

use crate::catalog::Catalog;
use crate::host::{Host, HostResult};
use crate::report::AgentReport;
use crate::rpm::{Package, Repo};
use crate::scenario::{ApplyOptions, HostSpec, Manager};
use batch::Rules;
use machine::Machine;

/// A built-in agent on one host, with what it remembers from run to run.
#[derive(Debug, Clone)]
pub struct Agent {
    manager: Manager,
    assume_unknown: bool,
    memory: Arc<puppet::Memory>,
    salt_memory: Arc<salt::Memory>,
    /// The catalog of the last apply, if that batched, with its rules for the step at hand.
    binding: Option<(Arc<Catalog>, Arc<Rules>)>,
}

impl Agent {
    pub fn new(host: &HostSpec) -> Self {
        Self {
            manager: host.manager,
            assume_unknown: host.assume_unknown,
            memory: Arc::default(),
            salt_memory: Arc::default(),
            binding: None,
        }
    }

    /// Comes before each apply and, without options, each `run` step. Gives the rules that bind the manager in it.
    pub fn bind(&mut self, apply: Option<&ApplyOptions>, repos: &[Repo], first: &[Arc<Package>]) -> Option<Arc<Rules>> {
        let last = self.binding.take().map(|(catalog, _)| catalog);
        let catalog = apply.map_or(last, |options| options.batches().then(|| options.catalog.clone()))?;
        let rules = Arc::new(Rules::new(&catalog, repos, first, apply.is_some_and(|options| options.confirm)));
        self.binding = Some((catalog, rules.clone()));
        Some(rules)
    }

    pub fn apply(&mut self, options: &ApplyOptions, host: &mut dyn Host) -> HostResult<AgentReport> {
        let machine = Machine::new(host, self.manager, self.assume_unknown);
        let catalog = match &*options.catalog {
            Catalog::Puppet(catalog) => catalog,
            Catalog::Salt(catalog) => {
                return salt::apply(catalog, options, machine, Arc::make_mut(&mut self.salt_memory));
            }
        };
        let rules = self.binding.as_ref().map(|(_, rules)| &**rules);
        puppet::apply(catalog, options, rules, machine, Arc::make_mut(&mut self.memory))
    }
}
