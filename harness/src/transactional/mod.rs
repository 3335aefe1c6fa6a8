//! The rules of a transactional host, written once for every target. `docs/transactional.md` lists them.
//!
//! [`Volumes`] remembers what each snapshot holds, and this module decides what happens to them. A [`Platform`] only
//! carries out each [`Switch`]: the simulator by swapping its files, a container by mounting.

mod order;
mod tool;
mod transaction;
mod volumes;
mod zone;

pub use tool::{PROGRAMS, answer};
pub use volumes::{Disk, Fate, Volumes};
pub use zone::Zone;

use crate::host::{HostResult, Output};
use crate::manager::System;
use crate::report::AgentReport;
use crate::scenario::{ApplyOptions, Side, Transactional};
use transaction::{Level, Transaction};

/// Holds the kind of reboot that the default snapshot waits for.
pub const REBOOT_FLAG: &str = "/run/reboot-needed";

/// A change of what the programs that run from now on see.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Switch {
    /// Into a new snapshot.
    Open { number: u32, base: u32 },
    /// Back to the live system.
    Close { number: u32, base: u32, fate: Fate },
    /// The live system gets the running snapshot's `/usr`, `/etc` and `/boot`.
    Apply,
    /// A reboot into the running snapshot.
    Boot,
}

/// A host with a read-only root.
pub trait Platform: System {
    /// What lies in `/etc` but is no file to the platform, such as an enabled unit.
    type Setting: Clone + PartialEq;

    fn volumes(&mut self) -> &mut Volumes<Self::Setting>;

    /// What programs see now.
    fn read_disk(&mut self) -> HostResult<Disk<Self::Setting>>;

    /// `disk` is what programs must see afterwards.
    fn switch(&mut self, switch: Switch, disk: Disk<Self::Setting>) -> HostResult<()>;

    /// Every path that was written to in the open transaction, whether or not it differs now.
    fn written(&mut self) -> HostResult<Vec<String>>;

    /// Runs a program as a child of the one at work.
    fn execute(&mut self, words: &[&str], environment: &[(&str, &str)]) -> HostResult<Output>;

    /// Whether a timeout, the deadline or a fault has ended the command at work.
    fn is_cut_off(&self) -> bool;

    /// Writes or removes [`REBOOT_FLAG`], which makes no event.
    fn set_flag(&mut self, content: Option<&str>) -> HostResult<()>;

    fn running_units(&self) -> Vec<String>;
}

/// What every program in the transaction on snapshot `number` finds in its environment.
pub fn environment(number: u32) -> [(String, String); 2] {
    let root = format!("/.snapshots/{number}/snapshot");
    [("TRANSACTIONAL_UPDATE".into(), "true".into()), ("TRANSACTIONAL_UPDATE_ROOT".into(), root)]
}

/// Runs an agent on the side that `options` name. Inside, a run with a failure counts as a failed command.
pub fn apply<P: Platform>(
    platform: &mut P,
    options: &ApplyOptions,
    agent: impl FnOnce(&mut P) -> HostResult<AgentReport>,
) -> HostResult<AgentReport> {
    if options.transaction != Some(Side::Inside) {
        return agent(platform);
    }
    let base = platform.volumes().default;
    let transaction = match Transaction::open(platform, base)? {
        Ok(transaction) => transaction,
        Err(refusal) => return Ok(AgentReport { errors: vec![refusal], ..AgentReport::default() }),
    };
    let is_out_of_sight = |folder: &&str| !matches!(Zone::of(folder), Zone::Shared | Zone::Etc);
    let report = match options.staging.as_deref().filter(is_out_of_sight) {
        Some(folder) => {
            let error =
                format!("salt-ssh's files in {folder} can't be seen in a transaction; stage them in /var/cache");
            AgentReport { errors: vec![error], ..AgentReport::default() }
        }
        None => agent(platform)?,
    };
    let fate = transaction.fate_after_run(platform, report.went_well(), true)?;
    transaction.close(platform, fate, Level::Reboot)?;
    let volumes = platform.volumes();
    if options.activate && volumes.default != volumes.booted && report.cut_short.is_none() {
        platform.execute(&["transactional-update", "--non-interactive", "--no-selfupdate", "reboot"], &[])?;
    }
    Ok(report)
}

/// Boots the default snapshot, and goes on as health-checker does if the host's health check fails.
pub fn reboot(platform: &mut impl Platform) -> HostResult<()> {
    let Transactional { health_check, .. } = platform.volumes().host.clone();
    let mut has_retried = false;
    loop {
        let live = platform.read_disk()?;
        let disk = platform.volumes().boot(&live);
        platform.switch(Switch::Boot, disk)?;
        let verdict = health_check.as_ref().map(|check| platform.execute(&["sh", "-c", check], &[])).transpose()?;
        let volumes = platform.volumes();
        if verdict.is_none_or(|output| output.succeeded()) {
            volumes.last_good = volumes.booted;
            return Ok(());
        } else if volumes.booted != volumes.last_good {
            volumes.default = volumes.last_good;
        } else if std::mem::replace(&mut has_retried, true) {
            let units = platform.running_units();
            let stop = |unit: &String| platform.execute(&["systemctl", "stop", "--", unit], &[]).map(drop);
            return units.iter().try_for_each(stop);
        }
    }
}
