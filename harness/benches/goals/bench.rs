//! Times whole processes in a scratch folder.

use std::fmt;
use std::fs;
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::time::Instant;

use tempfile::TempDir;

const PKGDRILL: &str = env!("CARGO_BIN_EXE_pkgdrill");

#[derive(Clone, Copy)]
pub struct Cost {
    pub seconds: f64,
    /// Unknown for what runs in a container.
    pub megabytes: Option<f64>,
}

impl Cost {
    pub fn each_of(self, count: u32) -> Self {
        Self { seconds: self.seconds / f64::from(count), ..self }
    }
}

impl fmt::Display for Cost {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.seconds {
            ..1.0 => write!(f, "{:.2} ms", self.seconds * 1000.0),
            seconds => write!(f, "{seconds:.2} s"),
        }?;
        self.megabytes.iter().try_for_each(|megabytes| write!(f, ", {megabytes:.0} MB"))
    }
}

pub struct Bench(TempDir);

impl Bench {
    pub fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn file(&self, name: &str, content: &str) {
        fs::write(self.path(name), content).unwrap();
    }

    /// The median of `times` runs, and the peak memory of one more.
    pub fn simulated(&self, arguments: &str, times: usize) -> Cost {
        let mut seconds: Vec<f64> = (0..times).map(|_| self.timed(Command::new(PKGDRILL), arguments)).collect();
        seconds.sort_by(f64::total_cmp);
        let mut measured = Command::new("time");
        measured.args(["--quiet", "--format=%M", "--output=peak", PKGDRILL]);
        self.timed(measured, arguments);
        let kilobytes: f64 = fs::read_to_string(self.path("peak")).unwrap().trim().parse().unwrap();
        Cost { seconds: seconds[times / 2], megabytes: Some(kilobytes / 1024.0) }
    }

    pub fn contained(&self, arguments: &str) -> Cost {
        Cost { seconds: self.timed(Command::new(PKGDRILL), arguments), megabytes: None }
    }

    /// Times each command in turn in one container of the stock image `dnf4`, which has `input` under `/tmp`.
    pub fn plain<const N: usize>(&self, input: &str, commands: [&str; N]) -> [Cost; N] {
        let image = self.output(Command::new(PKGDRILL).args(["images", "build", "dnf4"]));
        let container =
            self.output(Command::new("docker").args(["run", "-d", "--rm", "--network=none", &image, "sleep", "600"]));
        self.output(Command::new("docker").args(["cp", input, &format!("{container}:/tmp/")]));
        let costs = commands.map(|command| {
            let mut shell = Command::new("docker");
            shell.args(["exec", &container, "sh", "-c", command]);
            Cost { seconds: self.timed(shell, ""), megabytes: None }
        });
        self.output(Command::new("docker").args(["rm", "-f", &container]));
        costs
    }

    /// A finding is a result like any other, but an error would make the time meaningless.
    fn timed(&self, mut command: Command, arguments: &str) -> f64 {
        command.args(arguments.split_whitespace()).current_dir(self.0.path()).stdout(Stdio::null());
        let started = Instant::now();
        let status = command.status().unwrap();
        assert!(matches!(status.code(), Some(0 | 1)), "{command:?} ended with {status}");
        started.elapsed().as_secs_f64()
    }

    fn output(&self, command: &mut Command) -> String {
        let output = command.current_dir(self.0.path()).stderr(Stdio::inherit()).output().unwrap();
        assert!(output.status.success(), "{command:?} ended with {}", output.status);
        String::from_utf8_lossy(&output.stdout).trim().to_owned()
    }
}
