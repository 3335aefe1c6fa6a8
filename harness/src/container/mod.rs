//! Real tools in containers.

mod compile;
pub mod engine;
pub mod image;
mod sandbox;
mod sweep;

pub use compile::{PuppetCompiler, pack_modules};
pub use image::Image;
pub use sandbox::{Sandbox, Stream};
pub use sweep::Cleanup;
