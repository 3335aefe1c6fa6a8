//! Tests through the `pkgdrill` binary: one module a command or topic.

mod paths;
#[cfg(feature = "containers")]
mod engine;
mod project;
mod reports;
mod run;
mod snapshots;
mod start;
