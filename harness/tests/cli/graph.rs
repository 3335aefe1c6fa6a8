//! `pkgdrill graph`.

use crate::project::{Printed, Project};

const SCENARIO: &str = "\
catalog:
  puppet: |
    package { app: } -> file { '/etc/app': }
    service { app: subscribe => File['/etc/app'] }
variants:
  looped:
    catalog: { append: 'Service <| |> -> Package <| |>' }
";

fn edges(drawing: &str) -> Vec<&str> {
    drawing.lines().filter(|line| line.contains("|\"")).filter_map(|line| line.split('"').nth(1)).collect()
}

#[test]
fn a_path_shows_the_origin_of_each_edge() {
    let project = Project::new().file("s.yaml", SCENARIO);
    let drawing =
        project.pkgdrill("graph s.yaml --from \"Package['app']\" --to service[app] --format mermaid").success().out();
    assert_eq!(edges(&drawing), ["chain, s.yaml:3", "subscribe, s.yaml:4"]);

    let backwards = project.pkgdrill("graph s.yaml --from Service[app] --to Package[app]").code(1);
    assert!(backwards.err().contains("a path leads the other way"));
    let misspelt = project.pkgdrill("graph s.yaml --from Service[ap] --to Package[app]").code(2);
    assert!(misspelt.err().contains("did you mean `Service[app]`?"));
}

#[test]
fn a_cycle_is_drawn_alone_or_marked_in_the_whole() {
    let project = Project::new().file("s.yaml", SCENARIO);
    assert_eq!(project.pkgdrill("graph s.yaml --cycles").success().err(), "the graph has no cycle\n");

    let cycle = project.pkgdrill("graph 's.yaml#looped' --cycles --format mermaid").success().out();
    assert_eq!(edges(&cycle), ["chain, s.yaml:3", "subscribe, s.yaml:4", "collector, s.yaml:7"]);
    let whole = project.pkgdrill("graph 's.yaml#looped'").success().out();
    assert!(whole.starts_with("digraph") && whole.contains("start of Class[Main]"), "{whole}");
    assert_eq!(whole.matches("color=red").count(), 3);
}
