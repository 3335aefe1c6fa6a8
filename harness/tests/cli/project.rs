//! A user's project in a temporary folder.

use std::fs;
use std::path::PathBuf;

use assert_cmd::Command;
use assert_cmd::assert::Assert;
use tempfile::TempDir;

pub struct Project {
    /// Holds the project, and beside it the cache.
    scratch: TempDir,
}

impl Project {
    pub fn new() -> Self {
        let scratch = TempDir::new().unwrap();
        fs::create_dir(scratch.path().join("project")).unwrap();
        Self { scratch }
    }

    pub fn path(&self, relative: &str) -> PathBuf {
        self.scratch.path().join("project").join(relative)
    }

    pub fn file(self, relative: &str, content: impl AsRef<[u8]>) -> Self {
        let path = self.path(relative);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
        self
    }

    pub fn read(&self, relative: &str) -> String {
        fs::read_to_string(self.path(relative)).unwrap()
    }

    /// The binary in the project's folder, outside CI, and with no container engine.
    pub fn command(&self, arguments: &str) -> Command {
        let mut command = assert_cmd::cargo::cargo_bin_cmd!("pkgdrill");
        command.current_dir(self.path("")).args(shlex::split(arguments).unwrap());
        command.env("PKGDRILL_CACHE", self.scratch.path().join("cache"));
        command.env("DOCKER_HOST", format!("unix://{}", self.scratch.path().join("no-engine").display()));
        for variable in ["CI", "GITHUB_ACTIONS", "NO_COLOR", "CLICOLOR_FORCE"] {
            command.env_remove(variable);
        }
        command
    }

    pub fn pkgdrill(&self, arguments: &str) -> Assert {
        self.command(arguments).assert()
    }
}

pub trait Printed {
    fn out(&self) -> String;
    fn err(&self) -> String;

    fn json(&self) -> serde_json::Value {
        serde_json::from_str(&self.out()).unwrap()
    }
}

impl Printed for Assert {
    fn out(&self) -> String {
        String::from_utf8(self.get_output().stdout.clone()).unwrap()
    }

    fn err(&self) -> String {
        String::from_utf8(self.get_output().stderr.clone()).unwrap()
    }
}

/// A scenario that passes, with an expected `flapping` and a variant `fixed`.
pub const FLAPPING: &str = include_str!("../../../scenarios/flapping/latest-versus-pin.yaml");

/// A scenario that fails, with a `failure` that it doesn't expect.
pub const FAILING: &str = "steps: [run: 'false']";
