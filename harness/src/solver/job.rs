//! What a manager asks of the solver.

use std::ops::BitOr;

use rattler_libsolv_c as ffi;

use super::intern::Translator;
use super::raw::Queue;
use super::{Id, Pool};
use crate::rpm::Capability;

#[derive(Debug, Clone)]
pub struct Job {
    pub action: Action,
    pub selection: Selection,
    pub modifiers: Modifiers,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[repr(u32)]
pub enum Action {
    Install = ffi::SOLVER_INSTALL,
    Erase = ffi::SOLVER_ERASE,
    Update = ffi::SOLVER_UPDATE,
    DistUpgrade = ffi::SOLVER_DISTUPGRADE,
    Verify = ffi::SOLVER_VERIFY,
    DropOrphaned = ffi::SOLVER_DROP_ORPHANED,
    /// Several versions may be installed side by side.
    Multiversion = ffi::SOLVER_MULTIVERSION,
    /// It stays when what needed it goes.
    UserInstalled = ffi::SOLVER_USERINSTALLED,
    AllowUninstall = ffi::SOLVER_ALLOWUNINSTALL,
    ExcludeFromWeak = ffi::SOLVER_EXCLUDEFROMWEAK,
}

#[derive(Debug, Clone)]
pub enum Selection {
    One(Id),
    OneOf(Vec<Id>),
    Providers(Capability),
    /// Every package of the source that this package is in.
    SourceOf(Id),
    All,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Modifiers(u32);

impl Modifiers {
    pub const NONE: Self = Self(0);
    /// The job may be dropped if it can't be met.
    pub const WEAK: Self = Self(ffi::SOLVER_WEAK);
    pub const CLEAN_DEPS: Self = Self(ffi::SOLVER_CLEANDEPS);
    pub const FORCE_BEST: Self = Self(ffi::SOLVER_FORCEBEST);
    /// The selection holds the candidates, not the packages to be replaced.
    pub const TARGETED: Self = Self(ffi::SOLVER_TARGETED);
    /// The user chose the version and the arch, so the policy against changing them is off.
    pub const EXACT: Self = Self(ffi::SOLVER_SETEVR | ffi::SOLVER_SETARCH);

    pub fn when(self, condition: bool) -> Self {
        if condition { self } else { Self::NONE }
    }

    pub fn without(self, other: Self) -> Self {
        Self(self.0 & !other.0)
    }
}

impl BitOr for Modifiers {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

/// The solver's switches. A solve sets those that it lists, and leaves the rest at libsolv's defaults.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[repr(u32)]
pub enum Flag {
    AllowDowngrade = ffi::SOLVER_FLAG_ALLOW_DOWNGRADE,
    AllowNameChange = ffi::SOLVER_FLAG_ALLOW_NAMECHANGE,
    AllowArchChange = ffi::SOLVER_FLAG_ALLOW_ARCHCHANGE,
    AllowVendorChange = ffi::SOLVER_FLAG_ALLOW_VENDORCHANGE,
    AllowUninstall = ffi::SOLVER_FLAG_ALLOW_UNINSTALL,
    DupAllowDowngrade = ffi::SOLVER_FLAG_DUP_ALLOW_DOWNGRADE,
    DupAllowNameChange = ffi::SOLVER_FLAG_DUP_ALLOW_NAMECHANGE,
    DupAllowArchChange = ffi::SOLVER_FLAG_DUP_ALLOW_ARCHCHANGE,
    DupAllowVendorChange = ffi::SOLVER_FLAG_DUP_ALLOW_VENDORCHANGE,
    IgnoreRecommended = ffi::SOLVER_FLAG_IGNORE_RECOMMENDED,
    OnlyNamespaceRecommended = ffi::SOLVER_FLAG_ONLY_NAMESPACE_RECOMMENDED,
    AddAlreadyRecommended = ffi::SOLVER_FLAG_ADD_ALREADY_RECOMMENDED,
    KeepOrphans = ffi::SOLVER_FLAG_KEEP_ORPHANS,
    BestObeyPolicy = ffi::SOLVER_FLAG_BEST_OBEY_POLICY,
    YumObsoletes = ffi::SOLVER_FLAG_YUM_OBSOLETES,
    FocusInstalled = ffi::SOLVER_FLAG_FOCUS_INSTALLED,
    FocusNew = ffi::SOLVER_FLAG_FOCUS_NEW,
    FocusBest = ffi::SOLVER_FLAG_FOCUS_BEST,
}

impl Job {
    pub fn new(action: Action, selection: Selection) -> Self {
        Self { action, selection, modifiers: Modifiers::NONE }
    }

    pub fn one(action: Action, id: Id) -> Self {
        Self::new(action, Selection::One(id))
    }

    pub fn with(mut self, modifiers: Modifiers) -> Self {
        self.modifiers = self.modifiers | modifiers;
        self
    }

    /// The pair of numbers that libsolv takes.
    pub(super) fn encode(&self, pool: &Pool) -> [ffi::Id; 2] {
        let checked = |id: &Id| pool.id(id.0).expect("a job names a package of its own pool").0;
        let (select, what) = match &self.selection {
            Selection::One(id) => (ffi::SOLVER_SOLVABLE, checked(id)),
            Selection::OneOf(ids) => {
                let mut queue = Queue::of(&ids.iter().map(checked).collect::<Vec<_>>());
                // SAFETY: the pool has its index of providers, and copies the queue.
                (ffi::SOLVER_SOLVABLE_ONE_OF, unsafe { ffi::pool_queuetowhatprovides(pool.raw(), queue.raw()) })
            }
            Selection::Providers(capability) => {
                (ffi::SOLVER_SOLVABLE_PROVIDES, Translator::new(pool.words()).capability(capability))
            }
            // SAFETY: the id is that of a solvable in the pool, and each of those has a repo.
            Selection::SourceOf(id) => (ffi::SOLVER_SOLVABLE_REPO, unsafe {
                (*(*(*pool.raw()).solvables.add(checked(id) as usize)).repo).repoid
            }),
            Selection::All => (ffi::SOLVER_SOLVABLE_ALL, 0),
        };
        [(select | self.action as u32 | self.modifiers.0) as ffi::Id, what]
    }
}
