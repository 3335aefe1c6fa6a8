//! What each type does to the host, with the commands that Puppet's providers run.

mod account;
mod exec;
mod file;
mod package;
mod repo;
mod service;

pub use file::read_source;

use super::evaluation::Evaluation;
use crate::agent::machine::{Attempt, Machine};
use crate::agent::schedule::Notice;
use crate::catalog::puppet::Inventory;
use crate::catalog::puppet::types::{Item, Purge, Reboot, RepoKind, Spec};

/// What the providers keep for the length of one run.
#[derive(Default)]
pub struct Providers {
    packages: package::Packages,
    repos: repo::RepoFiles,
    /// Only the first that is asked for counts.
    reboot: Option<Reboot>,
}

impl Providers {
    /// Reads all resources of the item's type from the host, the first time that one comes up.
    pub fn prefetch(&mut self, item: &Item, machine: &mut Machine) -> Attempt {
        match &item.spec {
            Spec::Package(package) => self.packages.prefetch(package, machine),
            Spec::Repo(repo) => self.repos.prefetch(repo.kind, machine),
            _ => Ok(()),
        }
    }

    pub fn sync(&mut self, item: &Item, evaluation: &mut Evaluation) -> Attempt {
        match &item.spec {
            Spec::Package(package) => self.packages.sync(package, evaluation),
            Spec::Service(service) => service::sync(service, evaluation),
            Spec::File(file) => file::sync(file, evaluation),
            Spec::Exec(exec) => exec::sync(exec, evaluation),
            Spec::User(user) => account::sync_user(user, evaluation),
            Spec::Group(group) => account::sync_group(group, evaluation),
            Spec::Repo(repo) => self.repos.sync(repo, evaluation),
            Spec::Notify(message) => {
                evaluation.announce("message", message);
                Ok(())
            }
            Spec::Reboot(reboot) if reboot.when_pending => {
                if evaluation.machine.ask(&["needs-restarting", "-r"])?.exit_code != 1 {
                    return Ok(());
                }
                evaluation.manages("when", Some("pending"));
                evaluation.change("when", "absent", |_| {
                    self.reboot.get_or_insert_with(|| reboot.clone());
                    Ok(())
                })
            }
            Spec::Unknown { fingerprint, .. } => {
                if evaluation.memory.settled.get(&item.reference) != Some(fingerprint) {
                    evaluation.announce("ensure", "present");
                    if evaluation.notice == Notice::Changed {
                        evaluation.memory.settled.insert(item.reference.clone(), *fingerprint);
                    }
                }
                Ok(())
            }
            _ => Ok(()),
        }
    }

    pub fn refresh(&mut self, item: &Item, machine: &mut Machine) -> Attempt {
        match &item.spec {
            Spec::Service(service) => service::refresh(service, machine),
            Spec::Exec(exec) => exec::refresh(exec, machine),
            Spec::Reboot(reboot) if !reboot.when_pending => {
                self.reboot.get_or_insert_with(|| reboot.clone());
                Ok(())
            }
            _ => Ok(()),
        }
    }

    pub fn run_is_cancelled(&self) -> bool {
        self.reboot.as_ref().is_some_and(|reboot| reboot.stops_run)
    }

    /// Puppet asks for a reboot as it exits, and never learns whether that worked.
    pub fn finish(self, machine: &mut Machine) -> Attempt {
        if let Some(reboot) = self.reboot {
            machine.work_on(Some(&reboot.reference))?;
            machine.ask(&["shutdown", "-r", &format!("+{}", reboot.delay_minutes), &reboot.message])?;
        }
        Ok(())
    }
}

/// Puppet refuses a whole catalog that asks a provider for what it can't do.
pub fn check_features(inventory: &Inventory, machine: &Machine) -> Attempt {
    inventory.items().iter().try_for_each(|item| match &item.spec {
        Spec::Package(package) => package::check_features(package, &item.reference, machine),
        _ => Ok(()),
    })
}

/// Why the item's provider can't work on this host, if it can't.
pub fn unusable(item: &Item, machine: &Machine) -> Option<String> {
    let Spec::Package(package) = &item.spec else { return None };
    package::unusable(package, machine)
}

/// All that the host has of the type, managed or not, each as a resource that removes it.
pub fn instances_to_purge(purge: &Purge, machine: &mut Machine) -> Attempt<Vec<Spec>> {
    match purge.kind.as_deref() {
        None | Some("service" | "file") => Ok(Vec::new()),
        Some("package") => package::instances(machine),
        Some("user") => account::users_to_purge(purge, machine),
        Some("group") => account::groups_to_purge(machine),
        Some("yumrepo") => repo::instances(RepoKind::Yum, machine),
        Some("zypprepo") => repo::instances(RepoKind::Zypper, machine),
        Some(_) => {
            machine.assume("the host is taken to have nothing of that type to purge");
            Ok(Vec::new())
        }
    }
}
