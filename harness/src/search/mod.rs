//! Looks for the bugs that nobody wrote a scenario for.

pub mod fuzz;
pub mod generate;
pub mod shrink;
