//! A saved list of installed packages, as `rpm -qa` prints it.

use std::collections::HashMap;
use std::sync::Arc;

use itertools::Itertools;

use super::{Nevra, Package, Repo};
use crate::error::{InputError, Location};

/// The builds in the list, in its order. `file` is the name that errors show.
pub fn parse(text: &str, file: &str) -> Result<Vec<Nevra>, InputError> {
    let lines = text.trim_start_matches('\u{feff}').lines().map(str::trim).zip(1..);
    let builds = lines.filter(|(line, _)| names_a_package(line)).map(|(line, number)| {
        parse_line(line).map_err(|message| {
            InputError::new(message)
                .at(Location { file: file.into(), line: number, column: 0 })
                .help("save the list with `rpm -qa > FILE`")
        })
    });
    builds.process_results(|builds| builds.unique().collect())
}

fn names_a_package(line: &str) -> bool {
    !line.is_empty() && !["#", "gpg-pubkey-", "gpg-pubkey ", "warning: "].iter().any(|start| line.starts_with(start))
}

fn parse_line(line: &str) -> Result<Nevra, String> {
    let is_weekday = |word| ["Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun"].contains(&word);
    let label = match line.split_whitespace().collect_vec()[..] {
        // `rpm -qa --last` adds a date.
        [label, day, ..] if is_weekday(day) => label.to_owned(),
        // The query format of Puppet's provider.
        [name, epoch, version, release, arch] => format!("{name}-{epoch}:{version}-{release}.{arch}"),
        _ => line.to_owned(),
    };
    label.replace("(none):", "").parse()
}

/// Each build with its metadata from `repos`, or bare if no repo has it. `rpm -qa` prints no epochs, so a build
/// without one takes that of the same build in a repo, or else that of the oldest build of its name.
pub fn resolve(builds: &[Nevra], repos: &[Repo]) -> Vec<Arc<Package>> {
    let mut by_name: HashMap<&str, Vec<&Arc<Package>>> = builds.iter().map(|build| (&*build.name, vec![])).collect();
    for package in repos.iter().flat_map(|repo| repo.packages.iter()) {
        by_name.entry(&package.nevra.name).and_modify(|namesakes| namesakes.push(package));
    }
    builds.iter().map(|build| resolve_one(build, &by_name[&*build.name])).collect()
}

fn resolve_one(build: &Nevra, namesakes: &[&Arc<Package>]) -> Arc<Package> {
    let is_same = |Nevra { evr, arch, .. }: &Nevra| {
        (&evr.version, &evr.release, arch) == (&build.evr.version, &build.evr.release, &build.arch)
            && (build.evr.epoch == 0 || build.evr.epoch == evr.epoch)
    };
    if let Some(&known) = namesakes.iter().filter(|known| is_same(&known.nevra)).min_by_key(|known| &known.nevra) {
        return known.clone();
    }
    let mut nevra = build.clone();
    if nevra.evr.epoch == 0 {
        nevra.evr.epoch = namesakes.iter().map(|known| known.nevra.evr.epoch).min().unwrap_or(0);
    }
    let installonly = namesakes.iter().any(|known| known.installonly) || is_kernel_name(&nevra.name);
    Arc::new(Package { nevra, installonly, ..Package::default() })
}

fn is_kernel_name(name: &str) -> bool {
    ["kernel", "kernel-core", "kernel-default", "kernel-devel", "kernel-rt", "kernel-uek"].contains(&name)
        || name.starts_with("kernel-modules")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_list_is_read_as_people_save_it() {
        let text = "\u{feff}bash-5.1-9.el9.x86_64 \r\n\r\ngpg-pubkey-fd431d51-4ae0493b\r\nvim 2 8.2 1 x86_64\n\
                    tz-(none):2024a-1.noarch   Mon 04 Jan 2027\nbash-5.1-9.el9.x86_64";
        let builds = parse(text, "qa.txt").unwrap().iter().join(" ");
        assert_eq!(builds, "bash-5.1-9.el9.x86_64 vim-2:8.2-1.x86_64 tz-2024a-1.noarch");
    }

    #[test]
    fn an_error_gives_the_line() {
        let error = parse("a-1-1.noarch\n\nbash\n", "qa.txt").unwrap_err();
        assert!(error.to_string().starts_with("qa.txt:3: `bash` is not of the form"), "{error}");
    }

    #[test]
    fn missing_epochs_come_from_the_repos() {
        let package = |nevra: &str| Arc::new(Package { nevra: nevra.parse().unwrap(), ..Package::default() });
        let repo = Repo { name: "base".into(), packages: vec![package("vim-2:8-1"), package("ssl-1:3-2")].into() };
        let found = resolve(&parse("vim-8-1\nssl-3-1\nkernel-6-1", "qa.txt").unwrap(), &[repo]);
        let shown = found.iter().map(|package| (package.nevra.without_arch(), package.installonly)).collect_vec();
        assert_eq!(shown, [("vim-2:8-1".into(), false), ("ssl-1:3-1".into(), false), ("kernel-6-1".into(), true)]);
    }
}
