//! The `dnf` and `yum` providers: Puppet 8's, or with dnf5 those of OpenVox.

use std::cmp::Ordering;
use std::collections::HashMap;

use itertools::Itertools;

use super::{Managed, rpm, words};
use crate::agent::machine::{Attempt, Machine, fail};
use crate::catalog::puppet::types::{PackageEnsure, PackageProvider, Version, VersionRange};
use crate::scenario::Manager;

/// What `check-update` said, asked once a run for each provider and choice of repos.
#[derive(Default)]
pub struct Updates(HashMap<Vec<String>, HashMap<String, String>>);

impl Updates {
    pub(super) fn latest(&mut self, managed: Managed, machine: &mut Machine) -> Attempt<Option<String>> {
        let assume_yes = is_openvox(machine).then(|| "-y".to_owned());
        let line = [managed.provider.to_string()].into_iter().chain(assume_yes).chain(["check-update".into()]);
        let line = line.chain(managed.package.repo_options()).collect_vec();
        if !self.0.contains_key(&line) {
            let output = machine.ask(&words(&line).collect_vec())?;
            // An error is only a warning to Puppet, which then sees no updates.
            let updates = if output.exit_code == 100 { parse_updates(&output.stdout) } else { HashMap::new() };
            self.0.insert(line.clone(), updates);
        }
        Ok(self.0[&line].get(&managed.package.name).cloned())
    }
}

fn is_openvox(machine: &Machine) -> bool {
    machine.manager == Manager::Dnf5
}

/// Puppet reads each paragraph in threes of words, so one stray word spoils the rest of it.
fn parse_updates(printed: &str) -> HashMap<String, String> {
    let ends_list = |line: &&str| ["Obsoleting", "Security:", "Update"].iter().any(|start| line.starts_with(start));
    let lines = printed.lines().take_while(|line| !ends_list(line)).collect_vec();
    let mut updates = HashMap::new();
    for paragraph in lines.split(|line| line.trim().is_empty()) {
        for row in paragraph.iter().flat_map(|line| line.split_whitespace()).collect_vec().chunks(3) {
            let [with_arch, evr, ..] = *row else { continue };
            let has_release = evr.split_once('-').is_some_and(|(left, right)| !left.is_empty() && !right.is_empty());
            let Some((name, _)) = with_arch.rsplit_once('.').filter(|_| has_release) else { continue };
            let with_epoch = if evr.contains(':') { evr.to_owned() } else { format!("0:{evr}") };
            for key in [name, with_arch] {
                updates.entry(key.to_owned()).or_insert_with(|| with_epoch.clone());
            }
        }
    }
    updates
}

pub fn install(managed: Managed, machine: &mut Machine) -> Attempt {
    let package = managed.package;
    let upgrade = if managed.provider == PackageProvider::Yum { "update" } else { "upgrade" };
    if !package.allow_virtual {
        call(managed, "list", &package.name, machine)?;
    }
    let wanted = match &package.ensure {
        PackageEnsure::Version(wanted) => wanted,
        PackageEnsure::Latest => {
            let verb = if rpm::query(package, machine)?.is_some() { upgrade } else { "install" };
            return call(managed, verb, &package.name, machine);
        }
        _ => return call(managed, "install", package.source.as_ref().unwrap_or(&package.name), machine),
    };
    let (version, target) = match &package.source {
        Some(source) => (wanted.clone(), source.clone()),
        None => {
            let version = best_version(managed, wanted, machine)?;
            (version.clone(), Version::after_name(&package.name, &version))
        }
    };
    let order = |current: rpm::Installed| Version::parse(&version).compare_to(&Version::parse(&current.versions));
    let verb = match rpm::query(package, machine)?.map(order) {
        Some(_) if managed.is_install_only() => upgrade,
        Some(Ordering::Less) => "downgrade",
        Some(Ordering::Greater) => upgrade,
        Some(Ordering::Equal) | None => "install",
    };
    call(managed, verb, &target, machine)?;
    match rpm::query(package, machine)? {
        Some(now) if managed.admits(wanted, &now.versions) => Ok(()),
        Some(now) => fail(format!("Failed to update to version {version}, got version {} instead", now.versions)),
        None => fail(format!("Could not find package {}", package.name)),
    }
}

/// A pin as it is; for a range the newest version on offer, or else the range's own text.
fn best_version(managed: Managed, wanted: &str, machine: &mut Machine) -> Attempt<String> {
    let Some(range) = VersionRange::parse(wanted) else { return Ok(wanted.into()) };
    let (program, options) = (managed.provider.to_string(), managed.package.repo_options());
    let line = [&program, "list", &managed.package.name, "--showduplicates"].into_iter().chain(words(&options));
    let printed = machine.ask(&line.collect_vec())?.stdout;
    // Puppet's `sed '1,/Available Packages/ d'` can't find the heading on the first line, nor dnf5's spelling of it.
    let available = printed.lines().skip(1).skip_while(|line| !line.contains("Available Packages")).skip(1);
    let newest = range.newest(available.filter_map(|line| line.split_whitespace().nth(1)));
    Ok(newest.map_or_else(|| wanted.into(), |version| version.without_epoch().to_string()))
}

fn call(managed: Managed, verb: &str, target: &str, machine: &mut Machine) -> Attempt {
    let program = managed.provider.to_string();
    let quiet: &[&str] = match managed.provider {
        _ if is_openvox(machine) => &[],
        PackageProvider::Yum => &["-d", "0", "-e", "0"],
        _ => &["-d", "0", "-e", "1"],
    };
    let options = quiet.iter().copied().chain(["-y"]).chain(words(&managed.package.install_options));
    let printed = machine.call(&[&*program].into_iter().chain(options).chain([verb, target]).collect_vec())?;
    if printed.lines().contains(&format!("No package {target} available.").as_str()) {
        return fail(format!("Could not find package {target}"));
    }
    Ok(())
}

/// Takes the package's dependants along, in silence.
pub fn purge(managed: Managed, machine: &mut Machine) -> Attempt {
    let verb = if is_openvox(machine) { "remove" } else { "erase" };
    machine.call(&[&managed.provider.to_string(), "-y", verb, &managed.package.name]).map(drop)
}

#[cfg(test)]
mod tests {
    use rstest::rstest;

    use super::*;

    #[rstest]
    #[case::plain("Last metadata check: 0:00:01 ago.\n\napp.noarch  2.0-1  base\n", Some("0:2.0-1"))]
    #[case::epoch("\napp.noarch  3:2.0-1  base\n", Some("3:2.0-1"))]
    #[case::wrapped("\napp.noarch\n     2.0-1  base\n", Some("0:2.0-1"))]
    #[case::obsoleting("\nObsoleting Packages\napp.noarch  2.0-1  base\n", None)]
    #[case::stray_heading("Upgrades\napp.noarch  2.0-1  base\n", None)]
    fn reads_updates_as_puppet_does(#[case] printed: &str, #[case] latest: Option<&str>) {
        assert_eq!(parse_updates(printed).get("app").map(String::as_str), latest);
    }
}
