//! A test harness and simulator for package upgrades under configuration management.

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

pub mod render;

pub mod cli;
