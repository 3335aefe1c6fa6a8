//! Tests through the `pkgdrill` binary: one module a command or topic.

mod paths;
mod project;
mod reports;
mod run;
mod snapshots;
mod start;
