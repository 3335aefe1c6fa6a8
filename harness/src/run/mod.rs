//! Runs scenarios on targets, and judges the results.

mod ledger;
mod play;

pub use play::play;
