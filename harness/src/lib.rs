//! A test harness and simulator for package upgrades under configuration management.
//!
//! - [`Suite`] makes each scenario file in a folder a `cargo test` case.
//! - [`Scenario`] runs one, and returns a [`Run`] to inspect.

// A module uses only those above it; `docs/architecture.md` says what each is for.
pub mod error;

pub mod cache;

pub mod rpm;

pub mod solver;

pub mod catalog;

pub mod scenario;

pub mod report;

pub mod host;

pub mod manager;

pub mod agent;

pub mod sim;

#[cfg(feature = "containers")]
pub mod container;

pub mod check;

pub mod run;

pub mod search;

pub mod render;

pub mod cli;

mod library;

pub use library::{Error, Scenario, Suite};
pub use render::{Finding, Resource, Run, Step};
pub use report::Change;

#[cfg(doctest)]
#[doc = include_str!("../../docs/library.md")]
mod manual {}
