//! Looks for the bugs that nobody wrote a scenario for.

mod edit;
pub mod explore;
pub mod fuzz;
pub mod generate;
pub mod shrink;
