//! Batching on random graphs, what its report says, and `pkgdrill plan`.

use std::collections::BTreeSet;

use itertools::Itertools;
use predicates::boolean::PredicateBooleanExt;
use predicates::str::contains;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use serde_json::{Value, json};

use crate::project::{FLAPPING, Printed, Project};

#[derive(Debug, Clone, Copy, PartialEq)]
enum Kind {
    Install,
    Upgrade,
    Erase,
    InSync,
    ManagerFile,
    File,
    Exec,
    FailingExec,
}

use Kind::*;

impl Kind {
    fn moves_a_package(self) -> bool {
        matches!(self, Install | Upgrade | Erase)
    }

    /// The resource's type, title and parameters, and the event that it makes.
    fn resource(self, number: usize) -> (&'static str, String, &'static str, Option<String>) {
        let package = format!("p{number}x");
        let (kind, title, parameters, verb) = match self {
            Install => ("Package", package, "", "install"),
            Upgrade => ("Package", package, "ensure => latest", "upgrade"),
            Erase => ("Package", package, "ensure => absent", "erase"),
            InSync => ("Package", package, "ensure => '1-1'", ""),
            ManagerFile => ("File", format!("/etc/dnf/f{number}"), "content => 'x'", "write"),
            File => ("File", format!("/etc/f{number}"), "content => 'x'", "write"),
            Exec => ("Exec", format!("/bin/true {number}"), "", "exec"),
            FailingExec => ("Exec", format!("/bin/false {number}"), "", "exec"),
        };
        let event = (self != InSync).then(|| format!("{verb} {title}"));
        (kind, title, parameters, event)
    }
}

struct RandomCatalog {
    kinds: Vec<Kind>,
    /// For each resource, all that must come before it.
    ancestors: Vec<BTreeSet<usize>>,
    scenario: Value,
}

impl RandomCatalog {
    /// Edges lead from lower numbers to higher ones, some through classes, and the manifest's order is another.
    fn new(seed: u64) -> Self {
        const KINDS: [Kind; 11] =
            [Install, Install, Install, Upgrade, Erase, InSync, ManagerFile, ManagerFile, File, Exec, FailingExec];
        let mut dice = ChaCha8Rng::seed_from_u64(seed);
        let kinds = (0..dice.random_range(3..14)).map(|_| KINDS[dice.random_range(0..KINDS.len())]).collect_vec();
        let (mut ancestors, mut lines, mut handles) = (Vec::<BTreeSet<usize>>::new(), Vec::new(), Vec::new());
        for (number, kind) in kinds.iter().enumerate() {
            let (kind, title, parameters, _) = kind.resource(number);
            let declared = format!("{} {{ '{title}': {parameters} }}", kind.to_lowercase());
            let (line, handle) = match dice.random_ratio(1, 4) {
                true => (format!("class c{number} {{ {declared} }} include c{number}"), format!("Class['c{number}']")),
                false => (declared, format!("{kind}['{title}']")),
            };
            let parents = (0..number).filter(|_| dice.random_ratio(1, 5)).collect_vec();
            lines.extend(parents.iter().map(|&parent| format!("{} -> {handle}", handles[parent])).chain([line]));
            ancestors.push(parents.iter().flat_map(|&it| ancestors[it].iter().copied().chain([it])).collect());
            handles.push(handle);
        }
        lines.sort_by_cached_key(|_| dice.random::<u32>());
        let builds = (0..kinds.len()).flat_map(|number| [1, 2].map(|it| (format!("p{number}x-{it}-1"), json!({}))));
        let present = kinds.iter().positions(|kind| matches!(kind, Upgrade | Erase | InSync));
        let scenario = json!({
            "repos": { "base": Value::Object(builds.collect()) },
            "host": { "installed": present.map(|number| format!("p{number}x-1-1")).collect_vec() },
            "catalog": { "puppet": lines.join("\n") },
            "steps": [{ "apply": { "batch": true } }],
            "ignore": ["failure"],
        });
        Self { kinds, ancestors, scenario }
    }

    /// Whether all before it is packages, or the manager's files with no package work before them.
    fn joins(&self, number: usize) -> bool {
        let lets_pass = |&earlier: &usize| match self.kinds[earlier] {
            ManagerFile => self.ancestors[earlier].iter().all(|&it| !self.kinds[it].moves_a_package()),
            File | Exec | FailingExec => false,
            _ => true,
        };
        self.kinds[number].moves_a_package() && self.ancestors[number].iter().all(lets_pass)
    }
}

#[test]
fn batching_takes_all_that_it_may_and_never_breaks_an_edge() {
    let catalogs = (0..300).map(RandomCatalog::new).collect_vec();
    let write = |project: Project, (seed, catalog): (usize, &RandomCatalog)| {
        project.file(&format!("{seed:03}.yaml"), catalog.scenario.to_string())
    };
    let report =
        catalogs.iter().enumerate().fold(Project::new(), write).pkgdrill("run . --format json").success().json();
    let mut large_batches = 0;
    for (catalog, run) in catalogs.iter().zip_eq(report["runs"].as_array().unwrap()) {
        let (step, context) = (&run["steps"][0], format!("{}\n{run}", catalog.scenario));
        let list = |key: &str| step[key].as_array().unwrap();
        let place = |number: usize| {
            let event = catalog.kinds[number].resource(number).3?;
            list("events").iter().position(|seen| *seen == event)
        };
        for (number, &kind) in catalog.kinds.iter().enumerate().filter(|(_, kind)| **kind != InSync) {
            let is_skipped = catalog.ancestors[number].iter().any(|&it| catalog.kinds[it] == FailingExec);
            assert_eq!(place(number).is_none(), is_skipped, "{number} in {context}");
            let (of_type, title, ..) = kind.resource(number);
            let listed = list("resources").iter().find(|it| it["ref"] == format!("{of_type}[{title}]")).unwrap();
            assert_eq!(listed["status"] == "changed", !is_skipped && kind != FailingExec, "{number} in {context}");
            for &earlier in catalog.ancestors[number].iter().filter(|_| !is_skipped) {
                let are_together = catalog.joins(earlier) && catalog.joins(number);
                assert!(are_together || place(earlier) < place(number), "{earlier} before {number} in {context}");
            }
        }
        let members = (0..catalog.kinds.len()).filter(|&number| catalog.joins(number)).collect_vec();
        if !members.is_empty() {
            let first = list("commands").iter().filter_map(Value::as_str).find(|it| it.contains("install")).unwrap();
            let named = (0..catalog.kinds.len()).filter(|number| first.contains(&format!("p{number}x")));
            assert_eq!(named.collect_vec(), members, "{context}");
        }
        large_batches += usize::from(members.len() > 2);
    }
    assert!(large_batches > 50, "{large_batches}");
}

#[test]
fn the_report_says_what_held_a_package_back() {
    let project = Project::new().file("a.yaml", include_str!("../../../scenarios/batching/latest-versus-pin.yaml"));
    let note = "Package[app] is held back at 1.5-1: app-2.0-1 requires lib = 2.0, and Package[lib] pins lib to 1.0-1";
    assert_eq!(project.pkgdrill("run a.yaml# --format json").success().json()["runs"][0]["notes"], json!([note]));
    project.pkgdrill("run a.yaml#").success().stdout(contains(note));
}

#[test]
fn a_plan_says_why_each_other_package_stays_out() {
    let manifest = "
        package { ['a', 'b']: ensure => '2.0-1' }
        exec { '/bin/prepare': } -> package { 'c': } -> package { 'd': }
        package { 'e': install_options => ['--nobest'] }
        package { 'f': noop => true }
        package { 'old': ensure => absent }";
    let project = Project::new().file("site.pp", manifest).file("qa.txt", "old-1.0-1.noarch\n");
    project.pkgdrill("plan site.pp --installed qa.txt").success().stdout(
        contains("'install a-2.0-1 b-2.0-1' 'remove old' run").and(contains(
            "# Left to Puppet:\n\
                 #   Package[c]: it comes after Exec[/bin/prepare]\n\
                 #   Package[d]: it comes after Exec[/bin/prepare]\n\
                 #   Package[e]: it has install_options of its own\n\
                 #   Package[f]: it is noop\n",
        )),
    );
}

#[test]
fn a_plan_that_can_not_work_has_no_command() {
    let project = Project::new()
        .file("broken.yaml", include_str!("../../../scenarios/batching/failed-batch.yaml"))
        .file("cycle.pp", "package { 'a': } -> package { 'b': } -> Package['a']")
        .file("held.yaml", FLAPPING);
    for (arguments, code, why) in [("broken.yaml", 1, "nowhere"), ("cycle.pp", 1, "cycle"), ("held.yaml", 0, "")] {
        let assert = project.pkgdrill(&format!("plan {arguments}")).code(code).stderr(contains(why));
        assert!(assert.out().lines().all(|line| line.starts_with('#')), "{}", assert.out());
    }
    project.pkgdrill("plan held.yaml --manager zypper").code(2);
    project.file("a.sls", "vim: pkg.installed").pkgdrill("plan a.sls").code(2).stderr(contains("only a Puppet"));
}

#[test]
fn a_plan_for_a_transactional_host_runs_inside_a_transaction() {
    let mut scenario = json!({
        "repos": { "base": { "lib-1.0-1": {}, "lib-2.0-1": {} } },
        "host": { "transactional": true },
        "catalog": { "puppet": "package { 'lib': ensure => '<2' }" },
    });
    let project = Project::new().file("a.yaml", scenario.to_string());
    scenario["steps"] = json!([{ "run": project.pkgdrill("plan a.yaml").success().out() }, "reboot"]);
    scenario["expect"] = json!({ "installed": ["lib-1.0-1"] });
    project.file("a.yaml", scenario.to_string()).pkgdrill("run a.yaml").success();
}
