//! The packages that zypper sees, and libzypp's choice among the builds of one name.

use std::cmp::{Ordering, Reverse};
use std::collections::BTreeSet;

use crate::rpm::Nevra;
use crate::solver::{Id, Pool};

pub struct World {
    pub pool: Pool,
    pub locked: BTreeSet<Id>,
    pub vendor_change: bool,
}

fn arch_rank(nevra: &Nevra) -> Option<usize> {
    ["noarch", "i386", "i486", "i586", "i686", "athlon", "x86_64"].iter().position(|arch| *arch == nevra.arch)
}

impl World {
    /// The better one is the lesser: by the repo's priority, then the arch, then the version.
    pub fn preference(&self, one: Id, other: Id) -> Ordering {
        let priority = |id| if self.pool.is_installed(id) { i32::MAX } else { self.pool.source(id).priority };
        let (mine, theirs) = (self.pool.nevra(one), self.pool.nevra(other));
        let by_arch = mine.arch != "noarch" && theirs.arch != "noarch";
        (priority(one).cmp(&priority(other)))
            .then(if by_arch { arch_rank(theirs).cmp(&arch_rank(mine)) } else { Ordering::Equal })
            .then_with(|| theirs.evr.compare(&mine.evr))
            .then(one.cmp(&other))
    }

    /// The best of `ids`. With `noarch` among them the order is not total, so this can't sort.
    pub fn best(&self, ids: impl IntoIterator<Item = Id>) -> Option<Id> {
        ids.into_iter().min_by(|&one, &other| self.preference(one, other))
    }

    pub fn available(&self, name: &str) -> Vec<Id> {
        self.pool.named(name).into_iter().filter(|&id| !self.pool.is_installed(id)).collect()
    }

    /// The installed builds of that name, the one that stands for them all first.
    pub fn installed(&self, name: &str) -> Vec<Id> {
        let mut ids: Vec<_> = self.pool.named(name).into_iter().filter(|&id| self.pool.is_installed(id)).collect();
        ids.sort_by_key(|&id| Reverse((arch_rank(self.pool.nevra(id)), &self.pool.nevra(id).evr)));
        ids
    }

    pub fn highest(&self, name: &str) -> Option<Id> {
        let evr = |id| &self.pool.nevra(id).evr;
        let available = self.available(name).into_iter();
        available.min_by(|&one, &other| evr(other).compare(evr(one)).then_with(|| self.preference(one, other)))
    }

    /// The best build that could replace the installed one without a change of arch or vendor, if it is newer.
    pub fn update_candidate(&self, installed: Id) -> Option<Id> {
        let current = self.pool.nevra(installed);
        let fits = |&id: &Id| {
            current.is_same_package(self.pool.nevra(id)) && (self.vendor_change || self.pool.same_vendor(id, installed))
        };
        self.best(self.available(&current.name).into_iter().filter(fits)).filter(|&id| self.is_newer(id, installed))
    }

    pub fn is_newer(&self, one: Id, other: Id) -> bool {
        self.pool.nevra(one).evr.compare(&self.pool.nevra(other).evr).is_gt()
    }

    pub fn identical(&self, one: Id, other: Id) -> bool {
        let (mine, theirs) = (self.pool.package(one), self.pool.package(other));
        mine.nevra == theirs.nevra && mine.vendor == theirs.vendor
    }

    pub fn has_locks(&self, name: &str) -> bool {
        self.pool.named(name).iter().any(|id| self.locked.contains(id))
    }
}
