//! The targets that need a container engine.

use super::TargetOptions;
use super::target::REAL;
use crate::container::engine;
use crate::container::image::{self, Fit, STOCK};
use crate::error::{EnvironmentError, InputError, Result};
use crate::report::Report;
use crate::scenario::{Manager, Scenario};

pub struct Images {
    target: String,
}

impl Images {
    pub fn new(target: &str, _options: &TargetOptions) -> Result<Self> {
        Ok(Self { target: target.into() })
    }

    pub fn probe(&self) -> Result<()> {
        Ok(engine::probe()?)
    }

    pub fn name_for(&self, manager: Manager) -> &str {
        let stock = STOCK.iter().find(|stock| self.target == REAL && stock.manager == manager);
        stock.map_or(&self.target, |stock| stock.name)
    }

    /// An image that can't be had is no reason to skip: running on it says what is wrong.
    pub fn unfit(&self, manager: Manager) -> Option<String> {
        match (self.target != REAL).then(|| image::for_target(&self.target, manager))? {
            Ok(Fit::Unfit(reason)) => Some(reason),
            Ok(Fit::Fits(_)) | Err(_) => None,
        }
    }

    pub fn run(
        &self,
        scenario: &Scenario,
        _passes: impl FnOnce(&Report) -> Result<bool>,
    ) -> Result<(Report, Option<String>)> {
        let _image = match image::for_target(&self.target, scenario.host.manager)? {
            Fit::Fits(image) => image,
            Fit::Unfit(reason) => return Err(InputError::new(reason).into()),
        };
        Err(EnvironmentError::new("scenarios can't run in containers yet").into())
    }
}
