//! rpm itself: transactions with their scriptlets and files, and the `rpm` command.

mod command;
mod format;
mod payload;
mod query;
mod transaction;

pub use command::command;
