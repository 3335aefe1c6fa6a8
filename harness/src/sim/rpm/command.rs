//! The `rpm` command.

use std::collections::BTreeSet;
use std::fmt::Display;
use std::sync::Arc;

use itertools::Itertools;

use super::format::Format;
use super::query::{self, Selection};
use super::transaction::{Waivers, suppliers_first};
use crate::host::Output;
use crate::manager::{Element, Transaction};
use crate::report::Entry;
use crate::rpm::{Capability, Nevra, Package, PackageSet, PackagedFile};
use crate::sim::files::base_name;
use crate::sim::machine::Machine;
use crate::sim::programs::{Call, Options, join};

const OPTIONS: &str = "q|query a|all f|file p|package whatprovides whatrequires qf|queryformat= l|list c|configfiles \
    R|requires provides V|verify e|erase allmatches i|install U|upgrade F|freshen oldpackage replacepkgs replacefiles \
    force nodeps noscripts justdb test quiet v|verbose h|hash nosignature nodigest version";

pub fn command(machine: &mut Machine, call: &Call) -> Option<Output> {
    let options = Options::parse(call.arguments, OPTIONS)?;
    let mode = ["version", "q", "V", "e", "U", "F", "i"].into_iter().find(|mode| options.has(mode))?;
    if mode != "version" && options.operands.is_empty() && !options.has("a") {
        let lack = match mode {
            "q" => "no arguments given for query",
            "V" => "no arguments given for verify",
            "e" => "no packages given for erase",
            _ => "no packages given for install",
        };
        return Some(Output::failure(1, format!("rpm: {lack}\n")));
    }
    match mode {
        "version" => Some(Output::success("RPM version 4.20.1\n")),
        "q" if options.has("i") => None,
        "q" => {
            let format = Format::parse(options.value("qf").unwrap_or("%{nvra}\n"))?;
            let output =
                report(machine, &options, |package| Output::success(query::describe(package, &options, &format)))?;
            Some(if options.has("quiet") { Output::failure(output.exit_code, "") } else { output })
        }
        "V" => {
            let installed = PackageSet::new(machine.packages().iter());
            report(machine, &options, |package| verify(machine, &installed, package))
        }
        _ => {
            let elements = if mode == "e" { erasures(machine, &options) } else { additions(machine, &options)? };
            Some(elements.map_or_else(|refusal| refusal, |elements| transact(machine, &options, elements)))
        }
    }
}

/// Runs `show` on each package that the arguments select. rpm's exit code counts the failures.
fn report(machine: &Machine, options: &Options, show: impl Fn(&Package) -> Output) -> Option<Output> {
    let select = |argument: &&str| -> Option<Selection> {
        let is_path = options.has("f") || (options.has("whatprovides") && argument.starts_with('/'));
        Some(match query::select(machine.packages(), options, argument) {
            _ if options.has("p") => package_file(machine, argument)?.map(|package| vec![package]),
            Err(_) if is_path && machine.files().find(argument, false).is_err() => {
                Err(Output::failure(1, format!("error: file {argument}: No such file or directory\n")))
            }
            Err(_) if is_path => Err(query::nothing(format!("file {argument} is not owned by any package"))),
            selection => selection,
        })
    };
    let selections = match options.has("a") {
        true => vec![Ok(query::select_all(machine.packages(), &options.operands))],
        false => options.operands.iter().map(select).collect::<Option<_>>()?,
    };
    let show_all = |found: Vec<Arc<Package>>| join(found.iter().map(|package| show(package)));
    let outputs =
        selections.into_iter().map(|selection| selection.map_or_else(|complaint| complaint, show_all)).collect_vec();
    Some(Output { exit_code: outputs.iter().map(|output| output.exit_code).sum::<i32>().min(254), ..join(outputs) })
}

/// The package at `/repos/REPO/NAME-[EPOCH_]VERSION-RELEASE.ARCH.rpm`. Of a file elsewhere nothing is known.
fn package_file(machine: &Machine, path: &str) -> Option<Result<Arc<Package>, Output>> {
    let (repo, _) = path.trim_start_matches("file://").strip_prefix("/repos/")?.split_once('/')?;

    let repo = machine.repos.iter().find(|known| known.name == repo && !machine.fault.repo_down);
    let mut packages = repo.into_iter().flat_map(|repo| repo.packages.iter());
    let found = packages.find(|package| {
        path.contains(&package.nevra.name) && format!("{}.rpm", package.nevra).replace(':', "_") == base_name(path)
    });
    Some(
        found
            .cloned()
            .ok_or_else(|| Output::failure(1, format!("error: open of {path} failed: No such file or directory\n"))),
    )
}

fn verify(machine: &Machine, installed: &PackageSet, package: &Package) -> Output {
    let mut text = String::new();
    for (place, unmet) in package.requires.iter().filter(|required| !installed.meets(required)).enumerate() {
        text.extend((place == 0).then(|| format!("Unsatisfied dependencies for {}:\n", package.nevra)));
        text += &format!("\t{unmet} is needed by (installed) {}\n", package.nevra);
    }
    for (path, file) in &package.files {
        let marks = machine.files().find(path, false).map_or("missing ".into(), |entry| differences(entry, file));
        if marks != "........." {
            text += &format!("{marks}  {} {path}\n", if file.config.is_some() { 'c' } else { ' ' });
        }
    }
    Output { exit_code: (!text.is_empty()).into(), ..Output::success(text) }
}

fn differences(entry: &Entry, file: &PackagedFile) -> String {
    let edited = entry.content() != Some(&file.content);
    let resized = entry.content().is_none_or(|content| content.len() != file.content.len());
    let tests = [
        resized,
        entry.mode != 0o644,
        edited,
        false,
        false,
        &*entry.owner != "root",
        &*entry.group != "root",
        edited,
        false,
    ];
    "SM5DLUGTP".chars().zip(tests).map(|(mark, differs)| if differs { mark } else { '.' }).collect()
}

/// Fails with all the complaints, if there are any.
fn unless_refused(elements: Vec<Element>, complaints: Vec<Output>) -> Result<Vec<Element>, Output> {
    if complaints.is_empty() {
        Ok(elements)
    } else {
        Err(Output { exit_code: complaints.len().min(254) as i32, ..join(complaints) })
    }
}

fn erasures(machine: &Machine, options: &Options) -> Result<Vec<Element>, Output> {
    let (mut packages, mut complaints) = (Vec::new(), Vec::new());
    for label in &options.operands {
        match query::by_label(machine.packages(), label) {
            found if found.is_empty() => complaints.push(format!("error: package {label} is not installed\n")),
            found if found.len() > 1 && !options.has("allmatches") => {
                let builds = found.iter().map(|package| &package.nevra).join("\n  ");
                complaints.push(format!("error: \"{label}\" specifies multiple packages:\n  {builds}\n"));
            }
            found => packages.extend(found),
        }
    }
    let complaints = complaints.into_iter().map(|text| Output::failure(1, text)).collect();
    unless_refused(packages.into_iter().map(Element::Erase).collect(), complaints)
}

fn additions(machine: &Machine, options: &Options) -> Option<Result<Vec<Element>, Output>> {
    let files = options.operands.iter().map(|path| package_file(machine, path)).collect::<Option<Vec<_>>>()?;
    let (packages, complaints): (Vec<_>, Vec<_>) = files.into_iter().partition_result();
    let packages = packages.iter().unique_by(|package| &package.nevra).collect_vec();
    let (installed, upgrades) = (machine.packages(), options.has("U") || options.has("F"));

    let mut elements = Vec::new();
    for package in suppliers_first(&packages).into_iter().map(|place| packages[place]) {
        let new = &package.nevra;
        let namesakes = namesakes(machine, new).collect_vec();

        if options.has("F") && (namesakes.is_empty() || namesakes.iter().any(|old| old.nevra.evr >= new.evr)) {
            continue;
        }

        let obsoleted =
            package.obsoletes.iter().flat_map(|name| installed.named(&name.name).filter(|old| old.is_named_by(name)));
        let replaces = namesakes.into_iter().chain(obsoleted).filter(|_| upgrades).cloned().collect();
        elements.push(Element::Add { package: package.clone(), replaces });
    }
    Some(unless_refused(elements, complaints))
}

/// The installed builds whose place `new` would take.
fn namesakes<'m>(machine: &'m Machine, new: &Nevra) -> impl Iterator<Item = &'m Arc<Package>> {
    let shares_place = |old: &Nevra| old.arch == new.arch || old.arch == "noarch" || new.arch == "noarch";
    machine.packages().named(&new.name).filter(move |old| shares_place(&old.nevra))
}

fn already_installed(machine: &Machine, options: &Options, new: &Nevra) -> Vec<String> {
    let allows = |option| options.has(option) || options.has("force");
    let objection = |old: &Nevra| match old {
        _ if old == new && !allows("replacepkgs") => Some(format!("package {old} is already installed")),
        _ if old.evr > new.evr && !allows("oldpackage") => {
            Some(format!("package {old} (which is newer than {new}) is already installed"))
        }
        _ => None,
    };
    namesakes(machine, new).filter_map(|old| objection(&old.nevra)).collect()
}

/// What the transaction would break that isn't broken already.
fn broken_dependencies(machine: &Machine, elements: &[Element]) -> Vec<String> {
    let (mut arriving, mut leaving) = (Vec::new(), BTreeSet::new());
    for element in elements {
        match element {
            Element::Add { package, replaces } => {
                arriving.push(package);
                leaving.extend(replaces.iter().map(|old| &old.nevra));
            }
            Element::Erase(package) => _ = leaving.insert(&package.nevra),
        }
    }
    let before = PackageSet::new(machine.packages().iter());
    let after = PackageSet::new(before.iter().filter(|package| !leaving.contains(&package.nevra)).chain(arriving));
    let problems = |set: &PackageSet| {
        let mark = |package: &Package| if before.get(&package.nevra).is_some() { "(installed) " } else { "" };
        let line = |subject: &dyn Display, relation, package: &Package| {
            format!("\t{subject} {relation} {}{}\n", mark(package), package.nevra)
        };
        let unmet = set.unmet().map(|(package, required)| line(required, "is needed by", package));
        let clashes = set.conflicts().map(|(package, conflict)| line(conflict, "conflicts with", package));
        let obsolete = set.iter().flat_map(|package| {
            let is_there = |name: &&Capability| {
                set.named(&name.name).any(|other| other.nevra.name != package.nevra.name && other.is_named_by(name))
            };
            package.obsoletes.iter().filter(is_there).map(|name| line(name, "is obsoleted by", package))
        });
        unmet.chain(clashes).chain(obsolete).collect_vec()
    };

    let known: BTreeSet<_> = problems(&before).into_iter().collect();
    problems(&after).into_iter().filter(|problem| !known.contains(problem)).collect()
}

fn transact(machine: &mut Machine, options: &Options, elements: Vec<Element>) -> Output {
    let all_failed = elements.len().min(254) as i32;
    let broken = if options.has("nodeps") { Vec::new() } else { broken_dependencies(machine, &elements) };
    if !broken.is_empty() {
        return Output::failure(all_failed, format!("error: Failed dependencies:\n{}", broken.concat()));
    }
    let (mut refused, mut all_elements) = (Vec::new(), all_failed);
    for element in &elements {
        if let Element::Add { package, replaces } = element {
            refused.extend(already_installed(machine, options, &package.nevra));
            all_elements += replaces.len() as i32;
        }
    }
    let refusal = |problems: &[String]| {
        Output::failure(
            all_elements.min(254),
            problems.iter().map(|problem| format!("\t{problem}\n")).collect::<String>(),
        )
    };
    if !refused.is_empty() {
        return refusal(&refused);
    }
    if options.has("test") || elements.is_empty() {
        return Output::default();
    }
    let waivers = Waivers {
        scripts: options.has("noscripts") || options.has("justdb"),
        file_conflicts: options.has("replacefiles") || options.has("force"),
        files: options.has("justdb"),
    };
    let commit = machine.carry_out(&Transaction { elements, one_by_one: false }, waivers);
    if !commit.refused.is_empty() {
        return refusal(&commit.refused);
    }
    Output::failure(if commit.failed.is_empty() { 0 } else { all_failed }, commit.output)
}
