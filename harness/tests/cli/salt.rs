//! Salt's input on the command line, and what the built-in agent reports beyond statuses.

use predicates::str::contains;
use rstest::rstest;
use serde_json::json;

use crate::project::{Printed, Project};

const LOOP: &str = "a: {test.nop: [require: [b]]}\nb: {test.nop: [require: [c]]}\nc: {test.nop: [watch: [a]]}\n";

#[test]
fn check_finds_a_loop_across_included_files() {
    let project = Project::new().file("site.sls", "include: [web]\n").file("web/init.sls", LOOP);
    project.pkgdrill("check site.sls").code(1).stdout(contains("cycle")).stdout(contains("watch, web/init.sls:3"));
}

#[test]
fn check_takes_for_granted_what_it_was_not_told() {
    let sls = "web:\n  pkg.installed: [hold: true]\n  service.running: [watch: [file: /etc/web/a]]\n\
               /etc/web/a:\n  file.managed: [contents: x, user: web, selinux: {}]\nvm.swappiness: sysctl.present\n";
    let report = Project::new().file("web.sls", sls).pkgdrill("check web.sls --format json").success().json();
    let assumed = report["runs"][0]["assumed"].to_string();
    assert!(assumed.contains("`selinux` makes no difference"), "{assumed}");
    assert!(assumed.contains("sysctl.present[vm.swappiness]: it is not modelled"), "{assumed}");
}

#[test]
fn an_init_file_includes_from_the_folder_above() {
    let project = Project::new().file("web/init.sls", "include: [.loop, web.loop]\n").file("web/loop.sls", LOOP);
    project.pkgdrill("check web/init.sls").code(1).stdout(contains("watch, web/loop.sls:3"));
}

#[test]
fn a_chain_that_is_too_long_for_salt_ends_the_run() {
    let sls: String = (0..2000).map(|id| format!("s{id}: {{test.nop: [require: [s{}]]}}\n", id + 1)).collect();
    Project::new().file("a.sls", sls).pkgdrill("check a.sls").code(1).stdout(contains("deeper than Python allows"));
}

#[test]
fn graph_draws_requisites() {
    let project = Project::new().file("a.sls", LOOP);
    project.pkgdrill("graph a.sls --cycles").stdout(contains("test.nop[c]")).stdout(contains("watch, a.sls:3"));
}

#[test]
fn shrink_keeps_only_the_states_that_matter() {
    let project = Project::new()
        .file("case.yaml", "catalog: {file: site.sls}")
        .file("site.sls", "include: [loop]\nbystander: test.nop\n")
        .file("loop.sls", LOOP);
    let printed = project.pkgdrill("shrink case.yaml").success().get_output().stdout.clone();
    let shrunk = String::from_utf8(printed).unwrap();
    assert!(shrunk.contains("salt: |") && shrunk.contains("\"c\":") && !shrunk.contains("bystander"), "{shrunk}");
}

#[test]
fn a_package_state_reports_what_moved_with_it() {
    let scenario = "repos: {base: {app-2-1: {requires: [lib]}, lib-1-1: {}}}\ncatalog: {salt: 'app: pkg.latest'}";
    let report = Project::new().file("case.yaml", scenario).pkgdrill("run case.yaml --format json").success().json();
    let step = &report["runs"][0]["steps"][0];
    let change = |name, version| json!({ "property": name, "previous": "", "desired": version, "corrective": false });
    assert_eq!(step["resources"][0]["changes"], json!([change("app", "2-1"), change("lib", "1-1")]));
    assert_eq!(step["commands"][3], "dnf -y --best --allowerasing install app");
}

#[test]
fn a_source_outside_the_file_roots_is_not_served() {
    let project = Project::new()
        .file("secret", "hunter2")
        .file("states/a.sls", "/etc/a: {file.managed: [source: salt://../secret]}")
        .file("case.yaml", "catalog: {file: states/a.sls}");
    project.pkgdrill("run case.yaml").code(1).stdout(contains("Source file salt://../secret not found"));
}

#[rstest]
#[case("catalog: {salt: ''}\nsteps: [apply: {tags: a}]", "`tags` needs a Puppet catalog")]
#[case("catalog: {puppet: '', pillar: {a: b}}", "`pillar` is for Salt")]
#[case("catalog: {puppet: ''}\nsteps: [apply: {transport: ssh}]", "`transport` needs a Salt catalog")]
#[case("catalog: {salt: ''}\nsteps: [apply: {activate: true}]", "`activate` needs an apply inside a transaction")]
#[case("catalog:\n  salt: |\n    a:\n      pkg.instaled: []", "case.yaml:4:7")]
fn a_mistake_is_bad_input(#[case] scenario: &str, #[case] message: &str) {
    let output = Project::new().file("case.yaml", scenario).pkgdrill("run case.yaml").code(2).get_output().clone();
    let printed = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
    assert!(printed.contains(message), "{printed}");
}
