//! Tests through the `pkgdrill` binary: one module a command or topic.

mod paths;
mod project;
mod run;
mod snapshots;
