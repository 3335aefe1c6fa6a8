//! However a run ends, it leaves no container.

use std::process::{Child, Command};

use assert_cmd::assert::OutputAssertExt;

use crate::site::{DNF4, Site, docker, printed, wait_for};

tests![
    a_pass_and_a_failure_leave_nothing,
    ctrl_c_leaves_nothing,
    what_sigkill_leaves_ends_by_itself,
    the_next_run_sweeps_only_its_owners_leftovers,
    a_container_that_dies_is_one_error,
    a_kept_container_can_be_entered_and_is_not_swept,
];

const RUN: &str = "run case.yaml --on dnf4";

fn a_pass_and_a_failure_leave_nothing() {
    for (command, code) in [("true", 0), ("false", 1)] {
        let site = Site::new(&format!("steps: [run: '{command}']"));
        site.pkgdrill(RUN).code(code);
        assert!(site.owner_label().is_some());
        assert_eq!(site.containers(), [""; 0]);
    }
}

/// A run in the middle of a step that never ends, and its container.
fn stuck_run() -> (Site, Child, String) {
    let site = Site::new("steps: [run: tail -f /dev/null]");
    let run = site.command(RUN).spawn().unwrap();
    let is_stuck = |id: &String| {
        let processes = Command::new("docker").args(["top", id]).output().unwrap().stdout;
        String::from_utf8_lossy(&processes).contains("tail -f /dev/null")
    };
    let container = wait_for("the step to start", || site.containers().into_iter().find(is_stuck));
    (site, run, container)
}

fn ctrl_c_leaves_nothing() {
    let (site, run, _) = stuck_run();
    Command::new("sh").args(["-c", &format!("kill -INT {}", run.id())]).assert().success();
    run.wait_with_output().unwrap().assert().code(130).stdout("").stderr("");
    assert_eq!(site.containers(), [""; 0]);
}

fn what_sigkill_leaves_ends_by_itself() {
    let (site, mut run, _) = stuck_run();
    run.kill().unwrap();
    run.wait().unwrap();
    wait_for("the container to end", || site.containers().is_empty().then_some(()));
}

fn the_next_run_sweeps_only_its_owners_leftovers() {
    let [(site, _), (neighbour, neighbours)] = [(); 2].map(|()| {
        let site = Site::new("steps: [run: 'true']");
        site.pkgdrill(RUN).success();
        // As a run leaves it that was killed between making a container and starting it.
        let labels = format!("--label {} --label pkgdrill.run=killed", site.owner_label().unwrap());
        let leftover = docker(&format!("create {labels} {} true", *DNF4));
        (site, leftover)
    });
    site.pkgdrill(RUN).success();
    assert_eq!(site.containers(), [""; 0]);
    assert_eq!(neighbour.containers(), [neighbours]);
}

fn a_container_that_dies_is_one_error() {
    let (site, run, container) = stuck_run();
    docker(&format!("kill {container}"));
    let said = printed(&run.wait_with_output().unwrap().assert().code(3));
    assert_eq!(said.matches("the container died").count(), 1, "{said}");
    assert_eq!(site.containers(), [""; 0]);
}

fn a_kept_container_can_be_entered_and_is_not_swept() {
    let site = Site::new("steps: [run: echo clue > /clue && false]");
    let said = printed(&site.pkgdrill(&format!("{RUN} --keep")).code(1));
    site.pkgdrill(RUN).code(1);
    assert_eq!(site.containers().len(), 1);
    let entrance = said.split_once("docker exec -it ").and_then(|(_, rest)| rest.lines().next()).expect(&said);
    assert_eq!(docker(&format!("exec {entrance} -c 'cat /clue'")), "clue");
}
