//! Real tools in containers.
