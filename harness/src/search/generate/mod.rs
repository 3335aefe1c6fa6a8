//! Random scenarios, as YAML. A seed always gives the same one.

mod graph;
mod graph_resources;
mod packages;
mod packages_wider;
mod salt;
mod transactional;

use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

pub use graph::graph;
pub use packages::packages;

use crate::scenario::Manager;

#[derive(Debug, Clone, Copy, PartialEq, Eq, clap::ValueEnum, strum::Display)]
#[strum(serialize_all = "kebab-case")]
pub enum Kind {
    /// Puppet's order, refreshes and failures.
    Graph,
    /// Package sets under dnf 4.
    Dnf,
    /// Package sets under dnf5.
    Dnf5,
    /// Package sets under zypper.
    Zypper,
    /// Transactions, rollbacks and reboots on a transactional host.
    Transactional,
    /// Salt's order, requisites and packages under dnf 4.
    SaltDnf,
    /// The same under zypper.
    SaltZypper,
}

impl Kind {
    pub fn generate(self, seed: u64) -> String {
        match self {
            Self::Graph => graph(seed),
            Self::Dnf => packages(seed, Manager::Dnf),
            Self::Dnf5 => packages(seed, Manager::Dnf5),
            Self::Zypper => packages(seed, Manager::Zypper),
            Self::Transactional => transactional::transactional(seed),
            Self::SaltDnf => salt::salt(seed, Manager::Dnf),
            Self::SaltZypper => salt::salt(seed, Manager::Zypper),
        }
    }
}

/// The random choices of one scenario.
struct Dice(ChaCha8Rng);

impl Dice {
    fn new(seed: u64) -> Self {
        Self(ChaCha8Rng::seed_from_u64(seed))
    }

    fn percent(&mut self, chance: u32) -> bool {
        self.0.random_ratio(chance, 100)
    }

    /// From `low` up to and including `high`.
    fn between(&mut self, low: usize, high: usize) -> usize {
        self.0.random_range(low..=high)
    }

    /// `choices` must not be empty.
    fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        choices[self.between(0, choices.len() - 1)].clone()
    }

    /// One of `choices` with the given chance, if there is any.
    fn maybe<T: Clone>(&mut self, chance: u32, choices: &[T]) -> Option<T> {
        if self.percent(chance) { choices.choose(&mut self.0).cloned() } else { None }
    }
}
