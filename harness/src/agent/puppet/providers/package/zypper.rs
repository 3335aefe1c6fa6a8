//! The `zypper` provider. It never checks which version it got.

use std::collections::HashMap;

use itertools::Itertools;

use super::{Managed, rpm, words};
use crate::agent::machine::{Attempt, Machine, fail};
use crate::catalog::puppet::types::{PackageEnsure, VersionRange};

/// What `list-updates` said, the first time in a run that it worked.
#[derive(Default)]
pub struct Updates(Option<HashMap<String, String>>);

impl Updates {
    pub fn latest(&mut self, name: &str, machine: &mut Machine) -> Attempt<Option<String>> {
        if self.0.is_none() {
            let update = |row: Vec<&str>| match row[..] {
                ["v", _, name, _, version, ..] => Some((name.to_owned(), version.to_owned())),
                _ => None,
            };
            self.0 = Some(rows(&machine.call(&["zypper", "list-updates"])?).filter_map(update).collect());
        }
        Ok(self.0.as_ref().and_then(|updates| updates.get(name).cloned()))
    }
}

fn rows(table: &str) -> impl Iterator<Item = Vec<&str>> {
    table.lines().map(|line| line.split('|').map(str::trim).collect())
}

pub fn install(Managed { package, .. }: Managed, machine: &mut Machine) -> Attempt {
    let (target, by_name) = match &package.ensure {
        PackageEnsure::Version(wanted) => {
            (format!("{}-{}", package.name, best_version(&package.name, wanted, machine)?), false)
        }
        _ => (package.name.clone(), !package.allow_virtual),
    };
    machine.ask(&["zypper", "--version"])?;
    let (global, own): (Vec<_>, Vec<_>) =
        words(&package.install_options).partition(|option| matches!(*option, "--no-gpg-check" | "--no-gpg-checks"));
    let line = (["zypper", "--quiet"].into_iter().chain(global))
        .chain(["install", "--auto-agree-with-licenses", "--no-confirm"])
        .chain(own)
        .chain(by_name.then_some("--name"))
        .chain([target.as_str()]);
    machine.call(&line.collect_vec())?;
    rpm::query(package, machine)?.map_or_else(|| fail(format!("Could not find package {}", package.name)), |_| Ok(()))
}

/// A pin as it is; for a range the newest version on offer, or else the range's own text.
fn best_version(name: &str, wanted: &str, machine: &mut Machine) -> Attempt<String> {
    let Some(range) = VersionRange::parse(wanted) else { return Ok(wanted.into()) };
    let table =
        machine.call(&["zypper", "search", "--match-exact", "--type", "package", "--uninstalled-only", "-s", name])?;
    let versions = rows(&table).filter(|row| row.get(1) == Some(&name)).filter_map(|row| row.get(3).copied());
    Ok(range.newest(versions).map_or_else(|| wanted.into(), |version| version.to_string()))
}

/// Takes the package's dependants along, in silence.
pub fn remove(managed: Managed, machine: &mut Machine) -> Attempt {
    machine.ask(&["zypper", "--version"])?;
    machine.call(&["zypper", "remove", "--no-confirm", &managed.package.name]).map(drop)
}
