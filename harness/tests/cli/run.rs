//! `pkgdrill run`: finding scenarios, targets, output and exit codes.

use predicates::prelude::*;
use predicates::str::contains;
use rstest::rstest;
use serde_json::json;

use crate::project::{FAILING, FLAPPING, Printed, Project};

fn names_run(project: &Project, arguments: &str) -> String {
    let document = project.pkgdrill(&format!("run --format json {arguments}")).json();
    let runs = document["runs"].as_array().unwrap().iter();
    runs.map(|run| run["scenario"].as_str().unwrap()).collect::<Vec<_>>().join(" ")
}

#[rstest]
#[case::no_folder("run", "no scenario found")]
#[case::empty_folder("run .", "no scenario found")]
#[case::shard_out_of_range("run --shard 3/2", "I is from 1 to N")]
#[case::fake_in_the_simulator("run --fake agent", "add --on real")]
fn bad_usage_exits_2(#[case] arguments: &str, #[case] message: &str) {
    Project::new().pkgdrill(arguments).code(2).stderr(contains(message));
}

#[test]
fn json_holds_each_apply_and_finding() {
    let document = Project::new().file("scenarios/a/b.yaml", FLAPPING).pkgdrill("run --format json").success().json();
    let run = &document["runs"][0];
    assert_eq!([&run["scenario"], &run["target"], &run["passed"]], [&json!("a/b"), &json!("sim"), &json!(true)]);
    let change = json!({"property": "ensure", "previous": "1.0-1", "desired": "2.0-1", "corrective": false});
    let first_apply = json!({
        "step": "apply",
        "resources": [
            {"ref": "Package[app]", "status": "changed", "refreshed": false, "changes": [change]},
            {"ref": "Package[lib]", "status": "unchanged", "refreshed": false, "changes": []},
        ],
        "commands": ["dnf check-update", "dnf -d 0 -e 1 -y upgrade app"],
        "events": ["upgrade lib", "upgrade app"],
        "installed": ["app-2.0-1.noarch", "lib-2.0-1.noarch"],
    });
    assert_eq!(run["steps"][0], first_apply);
    assert_eq!(
        [&run["findings"][0]["check"], &run["findings"][0]["subjects"]],
        [&json!("flapping"), &json!(["app", "lib"])]
    );
    assert_eq!(document["runs"][1]["scenario"], "a/b#fixed");
}

#[rstest]
#[case("", "a a#fixed sub/b sub/c")]
#[case("--jobs 1", "a a#fixed sub/b sub/c")]
#[case("scenarios/sub scenarios/sub/b.yaml ./scenarios/sub", "sub/b sub/c")]
#[case("'scenarios/a.yaml#fixed'", "a#fixed")]
#[case("'scenarios/a#'", "a")]
#[case("--filter fixed --filter /c", "a#fixed sub/c")]
#[case("--tag slow", "sub/b")]
#[case("--shard 1/3", "a sub/c")]
#[case("--shard 2/3", "a#fixed")]
#[case("--shard 9/9", "")]
#[case("./loose.yaml", "loose")]
fn paths_filters_and_shards_pick_the_cases(#[case] arguments: &str, #[case] expected: &str) {
    let project = Project::new()
        .file("scenarios/a.yaml", FLAPPING)
        .file("scenarios/sub/b.yaml", "tags: [slow]\ncatalog: {puppet: '', facts: facts.yaml}")
        .file("scenarios/sub/facts.yaml", "os: {family: RedHat}")
        .file("scenarios/sub/c.yml", "{}")
        .file("scenarios/.hidden/d.yaml", "{}")
        .file("loose.yaml", "{}");
    assert_eq!(names_run(&project, arguments), expected);
}

#[test]
fn a_filter_that_matches_nothing_is_no_pass() {
    Project::new().file("a.yaml", "{}").pkgdrill("run . --tag typo").code(2).stderr(contains("no scenario matches"));
}

#[test]
fn a_failure_is_explained_and_a_pass_takes_one_line() {
    let project = Project::new().file("a.yaml", FLAPPING).file("b.yaml", FAILING);
    let printed = project.pkgdrill("run .").code(1).out();
    assert!(
        printed.starts_with("pass  a on sim: flapping, as expected\npass  a#fixed on sim\nFAIL  b on sim\n"),
        "{printed}"
    );
    assert!(printed.contains("  unmet: unexpected failure") && printed.contains("2 passed, 1 failed in"), "{printed}");
    project
        .pkgdrill("run a.yaml")
        .success()
        .stdout(contains("cause: app-2.0-1 requires lib").and(contains("$ dnf").not()));
    project.pkgdrill("run a.yaml --verbose").success().stdout(contains("$ dnf -d 0 -e 1 -y upgrade app"));
}

#[test]
fn a_broken_file_is_shown_once_and_the_others_still_run() {
    let project = Project::new().file("a.yaml", "about: x\nreops: {}\nvariants: {v: {}}").file("b.yaml", FAILING);
    let result = project.pkgdrill("run .").code(2).stdout(contains("FAIL  b"));
    let message = result.err();
    assert!(message.contains("a.yaml:2:1") && message.contains("2 │ reops: {}"), "{message}");
    assert_eq!(message.matches("did you mean `repos`?").count(), 1);
}

#[cfg(feature = "containers")]
#[test]
fn targets_make_a_matrix_with_the_reasons_for_skips() {
    let project = Project::new().file("a.yaml", "only: [sim]").file("b.yaml", "host: {manager: zypper}");
    let printed = project.pkgdrill("run . --on sim --on dnf4").success().out();
    assert!(printed.contains("skip  a on dnf4: it runs only on sim"), "{printed}");
    assert!(printed.contains("skip  b on dnf4: the scenario's manager is zypper"), "{printed}");
    assert!(printed.contains("sim    dnf4   scenario\npass   skip   a\npass   skip   b\n"), "{printed}");
}

#[test]
fn a_missing_engine_is_one_message_and_exit_3() {
    let result = Project::new().file("a.yaml", FLAPPING).pkgdrill("run . --on real").code(3);
    assert_eq!(result.err().matches('×').count(), 1, "{}", result.err());
}

#[test]
fn colour_follows_the_environment() {
    let project = Project::new().file("a.yaml", "{}");
    let coloured = |variables: &[(&str, &str)]| {
        project.command("run .").envs(variables.to_vec()).assert().out().contains('\u{1b}')
    };
    assert!(!coloured(&[]));
    assert!(coloured(&[("CLICOLOR_FORCE", "1")]));
    assert!(!coloured(&[("CLICOLOR_FORCE", "1"), ("NO_COLOR", "1")]));
}

#[rstest]
fn control_characters_never_reach_the_terminal(
    #[values("about: \"TEXT\"\nsteps: [run: \"false 'TEXT'\"]", "\"TEXT\": 1", "only: [\"TEXT\"]")] scenario: &str,
    #[values("human", "json", "junit")] format: &str,
) {
    let project = Project::new().file("a\u{7}.yaml", scenario.replace("TEXT", r"\e]0;x\a\x9b\r\u202e"));
    let result = project.command(&format!("run . -v --format {format}")).env("CLICOLOR_FORCE", "1").assert();
    let printed = result.out() + &result.err();
    assert!(printed.contains("]0;x"), "{printed}");
    assert!(!printed.contains(['\u{7}', '\u{9b}', '\r', '\u{202e}']) && !printed.contains("\u{1b}]"), "{printed:?}");
}
