//! `package`. Puppet lists the packages once a run, so it misses what a dependency moves in between.

mod rpm;
mod yum;
mod zypper;

use std::collections::hash_map::{Entry, HashMap};

use crate::agent::machine::{Attempt, Machine, caught, fail};
use crate::agent::puppet::evaluation::Evaluation;
use crate::catalog::puppet::types::{Package, PackageEnsure, PackageProvider, Spec, Version, VersionRange};
use crate::scenario::Manager;
use rpm::Installed;

#[derive(Default)]
pub struct Packages {
    /// By name, as each provider found them at its first package; or why it could not list them.
    prefetched: HashMap<PackageProvider, Result<HashMap<String, Installed>, String>>,
    yum_updates: yum::Updates,
    zypper_updates: zypper::Updates,
}

/// A package resource with its provider.
#[derive(Clone, Copy)]
struct Managed<'a> {
    package: &'a Package,
    provider: PackageProvider,
}

impl Packages {
    pub fn prefetch(&mut self, package: &Package, machine: &mut Machine) -> Attempt {
        let provider = Managed::on(machine, package).provider;
        let by_name = |all: Vec<Installed>| all.into_iter().map(|found| (found.name.clone(), found)).collect();
        let listing = match self.prefetched.entry(provider) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(unknown) => unknown.insert(caught(rpm::list(machine))?.map(by_name)),
        };
        match listing {
            Ok(_) => Ok(()),
            Err(why) => fail(format!("Prefetch failed for package provider '{provider}': {why}")),
        }
    }

    pub fn sync(&mut self, package: &Package, evaluation: &mut Evaluation) -> Attempt {
        let managed = Managed::on(evaluation.machine, package);
        let prefetched = self.prefetched.get(&managed.provider).and_then(|all| all.as_ref().ok()?.get(&package.name));
        let installed = match prefetched {
            Some(installed) => Some(installed.clone()),
            None => rpm::query(package, evaluation.machine)?,
        };
        let missing = if managed.can_purge() { "purged" } else { "absent" };
        let previous = installed.as_ref().map_or(missing, |installed| &installed.versions);
        let (desired, holds) = match (&package.ensure, &installed) {
            (PackageEnsure::Present, _) => ("present".into(), installed.is_some()),
            (PackageEnsure::Absent, _) => ("absent".into(), installed.is_none()),
            (PackageEnsure::Purged, _) => ("purged".into(), installed.is_none()),
            (PackageEnsure::Version(text), _) => (text.clone(), installed.is_some() && managed.admits(text, previous)),
            (PackageEnsure::Latest, None) => ("latest".into(), false),
            (PackageEnsure::Latest, Some(_)) => match caught(self.latest(managed, evaluation.machine))? {
                Ok(Some(latest)) => (latest.trim_start_matches("0:").into(), latest == previous),
                Ok(None) => ("latest".into(), true),
                Err(why) => {
                    evaluation.manages("ensure", Some("latest"));
                    evaluation.fail_property("ensure", previous, format!("Could not get latest version: {why}"));
                    return Ok(());
                }
            },
        };
        evaluation.manages("ensure", Some(desired));
        if holds {
            return Ok(());
        }
        evaluation.change("ensure", previous, |machine| managed.change(installed.as_ref(), machine))
    }

    /// The update on offer, as the provider spells it.
    fn latest(&mut self, managed: Managed, machine: &mut Machine) -> Attempt<Option<String>> {
        match managed.provider {
            PackageProvider::Dnf | PackageProvider::Yum => self.yum_updates.latest(managed, machine),
            PackageProvider::Zypper => self.zypper_updates.latest(&managed.package.name, machine),
            PackageProvider::Rpm => rpm::latest(managed.package, machine),
        }
    }
}

impl<'a> Managed<'a> {
    fn on(machine: &Machine, package: &'a Package) -> Self {
        let is_usable = |provider: &PackageProvider| !machine.assume_unknown || works_with(*provider, machine.manager);
        let default = if machine.manager == Manager::Zypper { PackageProvider::Zypper } else { PackageProvider::Dnf };
        Self { package, provider: package.provider.filter(is_usable).unwrap_or(default) }
    }

    fn can_purge(self) -> bool {
        matches!(self.provider, PackageProvider::Dnf | PackageProvider::Yum)
    }

    /// Puppet drops a parameter that the provider doesn't declare, without a word.
    fn is_install_only(self) -> bool {
        self.package.install_only && self.provider != PackageProvider::Zypper
    }

    /// Whether the installed `versions` are in line with a pin or a range.
    fn admits(self, wanted: &str, versions: &str) -> bool {
        let range = VersionRange::parse(wanted).filter(|_| self.provider != PackageProvider::Rpm);
        let fits = |version: &str| match &range {
            Some(range) => range.includes(&Version::parse(version)),
            None => Version::parse(wanted).compare_to(&Version::parse(version)).is_eq(),
        };
        match (self.provider, &range) {
            (PackageProvider::Zypper, Some(_)) => fits(versions),
            _ if versions.contains(rpm::SEPARATOR) && !self.is_install_only() => false,
            _ => versions.split(rpm::SEPARATOR).any(fits),
        }
    }

    fn change(self, installed: Option<&Installed>, machine: &mut Machine) -> Attempt {
        match (&self.package.ensure, self.provider) {
            (PackageEnsure::Absent | PackageEnsure::Purged, PackageProvider::Zypper) => zypper::remove(self, machine),
            (PackageEnsure::Purged, _) if self.can_purge() => yum::purge(self, machine),
            (PackageEnsure::Absent | PackageEnsure::Purged, _) => rpm::erase(self, installed, machine),
            (_, PackageProvider::Dnf | PackageProvider::Yum) => yum::install(self, machine),
            (_, PackageProvider::Zypper) => zypper::install(self, machine),
            (_, PackageProvider::Rpm) => rpm::install(self.package, installed, machine),
        }
    }
}

fn works_with(provider: PackageProvider, manager: Manager) -> bool {
    provider == PackageProvider::Rpm || (provider == PackageProvider::Zypper) == (manager == Manager::Zypper)
}

pub fn unusable(package: &Package, machine: &Machine) -> Option<String> {
    let provider = Managed::on(machine, package).provider;
    (!works_with(provider, machine.manager)).then(|| format!("Provider {provider} is not functional on this host"))
}

pub fn check_features(package: &Package, reference: &str, machine: &Machine) -> Attempt {
    let managed @ Managed { provider, .. } = Managed::on(machine, package);
    if package.ensure == PackageEnsure::Purged && !managed.can_purge() {
        return fail(format!(
            "{reference}: Provider {provider} must have features 'purgeable' to set 'ensure' to 'purged'"
        ));
    }
    Ok(())
}

pub fn instances(machine: &mut Machine) -> Attempt<Vec<Spec>> {
    let absent = |installed: Installed| Spec::Package(Package::new(installed.name, PackageEnsure::Absent));
    Ok(rpm::list(machine)?.into_iter().map(absent).collect())
}

fn words(texts: &[String]) -> impl Iterator<Item = &str> {
    texts.iter().map(String::as_str)
}
