//! Where real Puppet or Salt compiles what pkgdrill does not read itself.

use crate::catalog::puppet::Compiler;
use crate::scenario::Loader;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum CompileIn {
    /// In a container without a network.
    #[default]
    Container,
    /// With this machine's Puppet or Salt, which runs the catalog's code as you.
    Local,
}

impl CompileIn {
    pub fn loader(self, allow_network: bool) -> Loader {
        #[cfg(feature = "containers")]
        let renderer = Some(Box::new(crate::container::SaltRenderer { is_local: self == Self::Local }) as Box<_>);
        #[cfg(not(feature = "containers"))]
        let renderer = None;
        Loader::new(self.compiler(), allow_network).with_renderer(renderer)
    }
}

#[cfg(feature = "containers")]
impl CompileIn {
    pub fn compiler(self) -> Box<dyn Compiler + Send> {
        use crate::container::PuppetCompiler;
        Box::new(match self {
            Self::Container => PuppetCompiler::contained(),
            Self::Local => PuppetCompiler::local(),
        })
    }
}

#[cfg(not(feature = "containers"))]
impl CompileIn {
    pub fn compiler(self) -> Box<dyn Compiler + Send> {
        Box::new(self)
    }
}

#[cfg(not(feature = "containers"))]
impl Compiler for CompileIn {
    fn compile(&self, _input: &crate::catalog::puppet::Input) -> crate::error::Result<String> {
        Err(crate::error::EnvironmentError::new("this pkgdrill was built without the feature `containers`").into())
    }
}
