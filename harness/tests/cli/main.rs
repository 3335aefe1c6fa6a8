//! Tests through the `pkgdrill` binary: one module a command or topic.

mod project;
mod run;
