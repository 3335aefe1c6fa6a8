//! Fake dnf, dnf5 and zypper: the real command lines in, the real transactions, output and exit codes out.
//!
//! A manager decides on a [`Transaction`] and hands it to the [`System`] under it, as the real ones hand theirs to rpm.

mod system;

pub use system::{Commit, Element, System, Transaction};

use crate::host::{HostResult, Output};
use crate::scenario::Manager;

/// What a manager keeps from call to call: cached metadata, and why each package was installed.
#[derive(Debug, Clone, Default, PartialEq, Eq, Hash)]
pub struct Memory {}

/// Whether `program`, without its folder, is a name of this manager.
pub fn answers_to(manager: Manager, program: &str) -> bool {
    match manager {
        Manager::Dnf => matches!(program, "dnf" | "dnf-3" | "yum"),
        Manager::Dnf5 => matches!(program, "dnf" | "dnf5" | "yum"),
        Manager::Zypper => program == "zypper",
    }
}

pub fn run(_manager: Manager, _arguments: &[String], _system: &mut dyn System) -> HostResult<Output> {
    todo!()
}
