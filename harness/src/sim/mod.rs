//! The simulated host: a value with a virtual clock, and no I/O.

use crate::host::Rig;
use crate::scenario::Scenario;

pub fn start(_scenario: &Scenario) -> Box<dyn Rig + '_> {
    todo!()
}
