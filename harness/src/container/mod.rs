//! Real tools in containers.

pub mod engine;
pub mod image;
mod sandbox;
mod sweep;

pub use image::Image;
pub use sandbox::{Sandbox, Stream};
pub use sweep::Cleanup;
