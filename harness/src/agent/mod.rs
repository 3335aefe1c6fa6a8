//! The built-in agents. They see only a [`Host`], so they run on the simulator and in containers alike.

mod machine;
mod puppet;
mod schedule;

use std::sync::Arc;

use crate::catalog::Catalog;
use crate::host::{Host, HostResult};
use crate::report::AgentReport;
use crate::scenario::{ApplyOptions, HostSpec, Manager};
use machine::Machine;

/// A built-in agent on one host, with what it remembers from run to run.
#[derive(Debug, Clone)]
pub struct Agent {
    manager: Manager,
    assume_unknown: bool,
    memory: Arc<puppet::Memory>,
}

impl Agent {
    pub fn new(host: &HostSpec) -> Self {
        Self { manager: host.manager, assume_unknown: host.assume_unknown, memory: Arc::default() }
    }

    pub fn apply(&mut self, options: &ApplyOptions, host: &mut dyn Host) -> HostResult<AgentReport> {
        let machine = Machine::new(host, self.manager, self.assume_unknown);
        let Catalog::Puppet(catalog) = &*options.catalog;
        puppet::apply(catalog, options, machine, Arc::make_mut(&mut self.memory))
    }
}
