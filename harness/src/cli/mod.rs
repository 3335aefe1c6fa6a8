//! The command line: one module a command.

mod check;
mod compare;
mod fuzz;
mod graph;
mod options;
mod output;
mod run;
mod shrink;

use std::io::{ErrorKind, Write};
use std::process::ExitCode;

use clap::{Parser, Subcommand};

use crate::error::{EnvironmentError, Error, Result};
use crate::render;

const EXIT_CODES: &str = "\
Exit codes:
  0  all passed
  1  an unexpected finding, or a failed expectation, snapshot or comparison
  2  bad usage, bad input, or no scenario found
  3  the environment failed: no engine, an image that can't be built, missing observations";

/// Tests package upgrades under Puppet on RPM hosts, in a simulator or with the real tools in containers
#[derive(Parser)]
#[command(name = "pkgdrill", version, max_term_width = 110, after_help = EXIT_CODES)]
struct Arguments {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    Run(run::Arguments),
    Check(check::Arguments),
    Graph(graph::Arguments),
    Compare(compare::Arguments),
    Fuzz(fuzz::Arguments),
    Shrink(shrink::Arguments),
}

fn dispatch(command: Command) -> Result<Verdict> {
    match command {
        Command::Run(arguments) => run::run(arguments),
        Command::Check(arguments) => check::run(arguments),
        Command::Graph(arguments) => graph::run(arguments),
        Command::Compare(arguments) => compare::run(arguments),
        Command::Fuzz(arguments) => fuzz::run(arguments),
        Command::Shrink(arguments) => shrink::run(arguments),
    }
}

/// How a command ended. The worst of several is the greatest.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Verdict {
    Passed = 0,
    Failed = 1,
    BadInput = 2,
    BadEnvironment = 3,
}

impl From<&Error> for Verdict {
    fn from(error: &Error) -> Self {
        match error {
            Error::Input(_) => Self::BadInput,
            Error::Environment(_) => Self::BadEnvironment,
        }
    }
}

/// Runs the `pkgdrill` command with the process's arguments.
pub fn main() -> ExitCode {
    let Arguments { command } = Arguments::parse();
    #[cfg(feature = "containers")]
    let _cleanup = crate::container::Cleanup;
    let verdict = dispatch(command).unwrap_or_else(|error| {
        say(&render::diagnostic(&error));
        Verdict::from(&error)
    });
    ExitCode::from(verdict as u8)
}

/// Writes to standard output, with styles only where they are wanted. A reader that has left is no error.
fn print(text: &str) -> Result<()> {
    // The stream that strips styles writes piece by piece.
    let mut plain = std::io::stdout().lock();
    let written = match anstream::AutoStream::choice(&plain) {
        anstream::ColorChoice::Never if text.contains('\u{1b}') => plain.write_all(render::unstyled(text).as_bytes()),
        _ => plain.write_all(text.as_bytes()),
    };
    match written.and_then(|()| plain.flush()) {
        Err(cause) if cause.kind() != ErrorKind::BrokenPipe => Err(EnvironmentError::during("printing")(cause).into()),
        _ => Ok(()),
    }
}

/// Writes to standard error, where a failure has nowhere left to be told.
fn say(text: &str) {
    let _ = anstream::stderr().write_all(text.as_bytes());
}
