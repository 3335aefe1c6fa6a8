//! What all providers ask of rpm itself, and the `rpm` provider.

use itertools::Itertools;

use super::{Managed, words};
use crate::agent::machine::{Attempt, Machine, expect_success, fail};
use crate::catalog::puppet::types::{Package, PackageProvider};

const FORMAT: &str = r"%{NAME} %|EPOCH?{%{EPOCH}}:{0}| %{VERSION} %{RELEASE} %{ARCH}\n";

/// Stands between the versions of a package that is installed more than once.
pub const SEPARATOR: &str = "; ";

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Installed {
    pub name: String,
    /// `[epoch:]version-release` of each build.
    pub versions: String,
    /// The rest is the first build's.
    version: String,
    release: String,
    arch: String,
}

/// Merges neighbouring lines of one name.
fn parse<'a>(lines: impl Iterator<Item = &'a str>) -> Vec<Installed> {
    let mut packages: Vec<Installed> = Vec::new();
    for (name, epoch, version, release, arch) in lines.filter_map(|line| line.trim().split(' ').collect_tuple()) {
        let versions =
            if epoch == "0" { format!("{version}-{release}") } else { format!("{epoch}:{version}-{release}") };
        match packages.last_mut().filter(|last| last.name == name) {
            Some(last) if last.versions.contains(&versions) => {}
            Some(last) => last.versions.extend([SEPARATOR, &versions]),
            None => {
                let [name, version, release, arch] = [name, version, release, arch].map(String::from);
                packages.push(Installed { name, versions, version, release, arch });
            }
        }
    }
    packages
}

pub fn list(machine: &mut Machine) -> Attempt<Vec<Installed>> {
    let output = machine.ask(&["rpm", "-qa", "--nosignature", "--nodigest", "--qf", FORMAT])?;
    let packages = parse(output.stdout.lines().sorted_unstable());
    expect_success(output, "rpm -qa").map(|_| packages)
}

/// What is installed right now under the resource's name, or provides that name.
pub fn query(package: &Package, machine: &mut Machine) -> Attempt<Option<Installed>> {
    let by_name = ["rpm", "-q", &package.name, "--nosignature", "--nodigest", "--qf", FORMAT];
    let mut output = machine.ask(&by_name)?;
    if !output.succeeded() && package.allow_virtual {
        output = machine.ask(&[&by_name[..], &["--whatprovides"]].concat())?;
    }
    if !output.succeeded() {
        return Ok(None);
    }
    parse(output.stdout.lines()).into_iter().at_most_one().or_else(|providers| {
        let names = providers.map(|provider| provider.name).join(", ");
        fail(format!("no implicit conversion of Array into Hash ({names} all provide {})", package.name))
    })
}

/// `rpm -e` takes no dependant along, so it fails where there is one.
pub fn erase(managed: Managed, seen_earlier: Option<&Installed>, machine: &mut Machine) -> Attempt {
    let package = managed.package;
    let seen_now = query(package, machine)?;
    let Some(Installed { name, versions, version, release, arch }) = seen_now.as_ref().or(seen_earlier) else {
        return Ok(());
    };
    let spellings = [format!("{name}-{version}-{release}"), format!("{name}-{version}")];
    let identifiers = match spellings.into_iter().find(|spelling| package.name.starts_with(spelling)) {
        Some(spelling) => vec![spelling],
        None if managed.is_install_only() => versions.split(SEPARATOR).map(|evr| format!("{name}-{evr}")).collect(),
        None => vec![name.clone()],
    };
    let arch = Some(format!(".{arch}")).filter(|arch| package.name.ends_with(arch)).unwrap_or_default();
    let identifiers: Vec<_> = identifiers.into_iter().map(|identifier| identifier + &arch).collect();
    let options = words(&package.uninstall_options).filter(|_| managed.provider == PackageProvider::Rpm);
    machine.call(&["rpm", "-e"].into_iter().chain(options).chain(words(&identifiers)).collect_vec()).map(drop)
}

fn source(package: &Package) -> Attempt<&str> {
    package.source.as_deref().map_or_else(|| fail("RPMs must specify a package source"), Ok)
}

pub fn latest(package: &Package, machine: &mut Machine) -> Attempt<Option<String>> {
    let printed = machine.call(&["rpm", "-q", "--qf", FORMAT, "-p", source(package)?])?;
    Ok(parse(printed.lines()).into_iter().next().map(|found| found.versions))
}

pub fn install(package: &Package, installed: Option<&Installed>, machine: &mut Machine) -> Attempt {
    let verb: &[&str] = if installed.is_some() { &["rpm", "-U", "--oldpackage"] } else { &["rpm", "-i"] };
    let line = verb.iter().copied().chain(words(&package.install_options)).chain([source(package)?]);
    machine.call(&line.collect_vec()).map(drop)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn builds_of_one_name_are_merged() {
        let printed =
            "kernel 0 6.1 1 x86_64\nkernel 0 6.2 1 x86_64\nwarning: odd\nlib 2 1.0 1 i686\nlib 2 1.0 1 x86_64\n";
        let found = parse(printed.lines());
        let found: Vec<_> = found.iter().map(|package| (package.name.as_str(), package.versions.as_str())).collect();
        assert_eq!(found, [("kernel", "6.1-1; 6.2-1"), ("lib", "2:1.0-1")]);
    }
}
