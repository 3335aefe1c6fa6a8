//! Looks for the bugs that nobody wrote a scenario for.

pub mod generate;
