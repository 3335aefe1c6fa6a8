//! Runs a scenario's steps on a target, and judges the result.

use crate::error::Result;
use crate::host::Rig;
use crate::report::Report;
use crate::scenario::Scenario;

/// Plays the steps on a rig that was set up for `scenario`, then runs the checks and expectations.
pub fn play(_scenario: &Scenario, _target: &str, _rig: &mut dyn Rig) -> Result<Report> {
    todo!()
}
