//! The `reboot` type of puppetlabs-reboot.

use super::{Checked, Parameters};

#[derive(Debug, Clone)]
pub struct Reboot {
    pub reference: String,
    /// `when => pending`: it asks the host, and ignores refreshes.
    pub when_pending: bool,
    /// `apply => immediately`: the rest of the run is skipped.
    pub stops_run: bool,
    pub delay_minutes: u64,
    pub message: String,
}

impl Reboot {
    pub(super) fn read(parameters: &mut Parameters) -> Checked<Self> {
        let when_pending = parameters.choice("when", &[("pending", true), ("refreshed", false)])? == Some(true);
        if when_pending {
            parameters.assume("a reboot is taken to be pending when `needs-restarting -r` says so");
        }
        Ok(Self {
            reference: parameters.resource.reference.clone(),
            when_pending,
            stops_run: parameters.choice("apply", &[("immediately", true), ("finished", false)])? != Some(false),
            delay_minutes: parameters.whole_number("timeout")?.unwrap_or(60).div_ceil(60),
            message: parameters.text("message").unwrap_or_else(|| "Puppet is rebooting the computer".into()),
        })
    }
}
