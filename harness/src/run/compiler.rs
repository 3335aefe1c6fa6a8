//! Where real Puppet compiles what pkgdrill does not read itself.

use crate::catalog::puppet::{Compiler, Input};
use crate::error::{EnvironmentError, Result};

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum CompileIn {
    /// In a container without a network.
    #[default]
    Container,
    /// With this machine's Puppet, which runs the catalog's code as you.
    Local,
}

impl Compiler for CompileIn {
    fn compile(&self, _input: &Input) -> Result<String> {
        Err(EnvironmentError::new("compiling with real Puppet is not available yet").into())
    }
}
