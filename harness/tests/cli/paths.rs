//! What a scenario may read: its project, and the network only when allowed.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::os::unix::fs::symlink;

use predicates::prelude::*;
use predicates::str::contains;
use rstest::rstest;

use crate::project::Project;

const INDEX: &str = r#"<repomd><data type="primary"><location href="repodata/primary.xml"/></data></repomd>"#;
const PRIMARY: &str = r#"<?xml version="1.0"?>
<metadata xmlns="http://linux.duke.edu/metadata/common" xmlns:rpm="http://linux.duke.edu/metadata/rpm" packages="1">
<package type="rpm"><name>app</name><arch>noarch</arch><version epoch="0" ver="2" rel="1"/>
<checksum type="sha256" pkgid="YES">00</checksum></package>
</metadata>"#;

fn upgrade_from(repo: &str) -> Project {
    let scenario = format!(
        "repos: {{base: '{repo}'}}\nhost: {{installed: ../site/qa.txt}}\ncatalog: {{file: ../site/site.pp}}\n\
         expect: {{installed: [app-2-1], order: [upgrade app]}}"
    );
    Project::new()
        .file("scenarios/a.yaml", scenario)
        .file("site/qa.txt", "app-1-1.noarch\r\n")
        .file("site/site.pp", "\u{feff}package { 'app': ensure => latest }\r\n")
}

#[test]
fn a_scenario_reads_its_projects_repo_list_and_manifest() {
    let project = upgrade_from("../site").file("site/repodata/repomd.xml", INDEX);
    project.file("site/repodata/primary.xml", PRIMARY).pkgdrill("run").success();
}

#[test]
fn a_repo_is_fetched_only_when_that_is_allowed() {
    let server = TcpListener::bind("127.0.0.1:0").unwrap();
    let project = upgrade_from(&format!("http://{}/base/", server.local_addr().unwrap()));
    project.pkgdrill("run").code(2).stderr(contains("--allow-network"));
    let serving = std::thread::spawn(move || {
        [INDEX, PRIMARY].map(|body| {
            let (mut stream, _) = server.accept().unwrap();
            let lines = BufReader::new(&stream).lines().map(Result::unwrap);
            let request: Vec<_> = lines.take_while(|line| !line.is_empty()).collect();
            write!(stream, "HTTP/1.0 200 OK\r\n\r\n{body}").unwrap();
            request[0].clone()
        })
    });
    project.command("run --allow-network").env("no_proxy", "*").assert().success();
    assert_eq!(
        serving.join().unwrap(),
        ["repomd", "primary"].map(|file| format!("GET /base/repodata/{file}.xml HTTP/1.1"))
    );
}

#[rstest]
#[case("catalog: {file: ../../outside/secret.pp}")]
#[case("catalog: {file: link/secret.pp}")]
#[case("catalog: {file: OUTSIDE/secret.pp}")]
#[case("catalog: {puppet: '', facts: link/secret.pp}")]
#[case("catalog: {puppet: '', modulepath: link}")]
#[case("host: {installed: link/secret.pp}")]
#[case("repos: {base: link}")]
#[case("repos: {base: 'file://OUTSIDE'}")]
fn no_path_leaves_the_project(#[case] scenario: &str) {
    let project = Project::new().file("../outside/secret.pp", "hunter2");
    let outside = project.path("../outside");
    let project = project.file("scenarios/a.yaml", scenario.replace("OUTSIDE", outside.to_str().unwrap()));
    symlink(outside, project.path("scenarios/link")).unwrap();
    project.pkgdrill("run").code(2).stderr(contains("leads outside the project").and(contains("hunter2").not()));
}

#[test]
fn a_link_in_a_folder_is_no_way_to_show_a_file() {
    let project = Project::new().file("../secret", "hunter2: x").file("scenarios/a.yaml", "{}");
    symlink(project.path("../secret"), project.path("scenarios/b.yaml")).unwrap();
    project.pkgdrill("run").code(2).stderr(contains("leads outside the project").and(contains("hunter2").not()));
}

#[test]
fn a_git_checkout_is_one_project() {
    let project = Project::new().file("tests/scenarios/a.yaml", "catalog: {file: ../../site.pp}").file("site.pp", "");
    project.pkgdrill("run tests").code(2);
    project.file(".git/HEAD", "").pkgdrill("run tests").success();
}
