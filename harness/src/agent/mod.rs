//! The built-in agents. They see only a [`Host`], so they run on the simulator and in containers alike.

use crate::host::{Host, HostResult};
use crate::report::AgentReport;
use crate::scenario::{ApplyOptions, HostSpec};

/// A built-in agent on one host, with what it remembers from run to run.
#[derive(Debug, Clone)]
pub struct Agent {}

impl Agent {
    pub fn new(_host: &HostSpec) -> Self {
        Self {}
    }

    pub fn apply(&mut self, _options: &ApplyOptions, _host: &mut dyn Host) -> HostResult<AgentReport> {
        todo!()
    }
}
