//! Batching: many packages in one transaction, and a manager that is bound by the catalog.
//!
//! - [`Rules`] say what a catalog rules out and what it protects.
//! - The [`plugin`] holds every call of the manager to them, whoever makes it.
//! - The [`Provider`] keeps package resources in sync, many at a time or one by one.
//! - [`walk`] finds those that can go ahead of the graph.

mod line;
pub mod plugin;
mod preview;
mod provider;
mod rules;
mod ruling;
#[cfg(test)]
mod tests;
pub mod walk;

pub use line::{Line, SCRIPT};
pub use provider::Provider;
pub use rules::Rules;
