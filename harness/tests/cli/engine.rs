//! Troubles with the container engine, played by a mock of it: each is exit 3 and one message.

use std::fs;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::os::unix::fs::PermissionsExt;
use std::os::unix::net::{UnixListener, UnixStream};

use assert_cmd::assert::Assert;
use rstest::rstest;

use crate::project::{Printed, Project};

const NO_SPACE: &str = "no space left on device";

fn project() -> Project {
    Project::new().file("scenarios/a.yaml", "steps: [run: 'true']").file("scenarios/b.yaml", "steps: [run: 'true']")
}

/// Runs beside an engine whose disk is full and that has only the image `mine`, with only `bin/` on the path.
fn beside_a_full_engine(project: &Project, arguments: &str) -> Assert {
    let socket = project.path("engine");
    let listener = UnixListener::bind(&socket).unwrap();
    std::thread::spawn(move || listener.incoming().for_each(|connection| drop(connection.and_then(answer))));
    let mut command = project.command(arguments);
    command.env("DOCKER_HOST", format!("unix://{}", socket.display())).env("PATH", project.path("bin")).assert()
}

fn answer(mut connection: UnixStream) -> io::Result<()> {
    let mut request = BufReader::new(&connection);
    let head: Vec<_> = request.by_ref().lines().map_while(Result::ok).take_while(|line| !line.is_empty()).collect();
    let length = head.iter().find_map(|line| line.strip_prefix("content-length: ")?.parse().ok());
    io::copy(&mut request.take(length.unwrap_or(0)), &mut io::sink())?;
    let full = format!(r#"{{"message": "{NO_SPACE}"}}"#);
    let (status, body) = match head.first().map_or("", String::as_str) {
        asked if asked.contains("/version") => (200, r#"{"ApiVersion": "1.41"}"#),
        asked if asked.contains("/containers/json") => (200, "[]"),
        asked if asked.contains("/images/mine/json") => (200, r#"{"Id": "sha256:1"}"#),
        asked if asked.starts_with("GET") => (404, r#"{"message": "no such thing"}"#),
        _ => (500, full.as_str()),
    };
    write!(connection, "HTTP/1.1 {status} \r\nconnection: close\r\ncontent-length: {}\r\n\r\n{body}", body.len())
}

fn assert_one_error(assert: Assert, message: &str) {
    let said = assert.out() + &assert.err();
    assert_eq!(said.matches(message).count(), 1, "{said}");
    assert.code(3);
}

#[rstest]
#[case("run --on real")]
#[case("run --on sim --on dnf4")]
#[case("run --on my/image")]
#[case("images build dnf4")]
#[case("images prune")]
#[case("doctor")]
#[case("doctor my/image")]
fn a_missing_engine(#[case] arguments: &str) {
    assert_one_error(project().pkgdrill(arguments), "no container engine answers at unix://");
}

#[rstest]
#[case::while_building("run --on real")]
#[case::while_making_a_container("run --on mine")]
fn a_full_disk(#[case] arguments: &str) {
    assert_one_error(beside_a_full_engine(&project(), arguments), NO_SPACE);
}

#[test]
fn an_unbuildable_image_shows_the_end_of_its_log() {
    let script = "#!/bin/sh\n[ $1 = --version ] && echo 1 && exit\necho 'E: the mirror is down' >&2\nexit 25\n";
    let project = project().file("bin/mmdebstrap", script);
    fs::set_permissions(project.path("bin/mmdebstrap"), fs::Permissions::from_mode(0o755)).unwrap();
    let assert = beside_a_full_engine(&project, "run --on real");
    assert!((assert.out() + &assert.err()).contains("E: the mirror is down"));
    assert_one_error(assert, "the image dnf4 could not be built");
}

#[test]
fn a_missing_image_is_not_pulled() {
    assert_one_error(beside_a_full_engine(&project(), "run --on dnf6"), "the engine has no image `dnf6`");
}

#[test]
fn the_stock_images_are_listed_without_an_engine() {
    let listing = project().pkgdrill("images").success().out();
    assert!(listing.contains("\ndnf5             forky     unknown\n"), "{listing}");
}

#[test]
fn only_a_stock_image_can_be_built() {
    assert!(project().pkgdrill("images build dnf6").code(2).err().contains("dnf4, dnf5, zypper"));
}
