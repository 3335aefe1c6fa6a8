//! What a manager keeps from call to call.

use std::collections::BTreeMap;
use std::hash::{Hash, Hasher};
use std::sync::Arc;

use crate::rpm::{Nevra, Package};
use crate::solver::Reason;

#[derive(Debug, Clone, Default, PartialEq, Eq, Hash)]
pub struct Memory {
    /// By repo id.
    pub(super) cache: BTreeMap<String, CachedRepo>,
    /// By name and arch. Shared, because a host is cloned far more often than it installs.
    records: Arc<BTreeMap<(String, String), Record>>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct CachedRepo {
    pub urls: Vec<String>,
    /// The definition's text when this was fetched; `None` once it has been marked as expired.
    pub stamp: Option<Arc<str>>,
    pub packages: Arc<Vec<Arc<Package>>>,
}

impl Hash for CachedRepo {
    fn hash<H: Hasher>(&self, state: &mut H) {
        // Repos only grow, so the count tells two states apart without reading 70,000 packages.
        (&self.urls, &self.stamp, self.packages.len()).hash(state);
    }
}

/// How a package came onto the host.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
struct Record {
    reason: Reason,
    repo: Option<String>,
}

fn key(nevra: &Nevra) -> (String, String) {
    (nevra.name.clone(), nevra.arch.clone())
}

impl Memory {
    pub(super) fn expire(&mut self, repo: &str) {
        self.cache.entry(repo.into()).and_modify(|cached| cached.stamp = None);
    }

    /// What `dnf clean` does. False if there is no such kind of cache.
    pub(super) fn clean(&mut self, kind: &str) -> bool {
        match kind {
            "all" | "metadata" => self.cache.clear(),
            "expire-cache" => self.cache.values_mut().for_each(|cached| cached.stamp = None),
            "packages" | "dbcache" => {}
            _ => return false,
        }
        true
    }

    /// A package that the manager didn't install counts as requested.
    pub(super) fn reason(&self, nevra: &Nevra) -> Reason {
        self.records.get(&key(nevra)).map_or(Reason::Requested, |record| record.reason)
    }

    pub(super) fn origin(&self, nevra: &Nevra) -> Option<&str> {
        self.records.get(&key(nevra))?.repo.as_deref()
    }

    /// Without a `repo`, the one on record stays.
    pub(super) fn record(&mut self, nevra: &Nevra, reason: Reason, repo: Option<&str>) {
        let repo = repo.or(self.origin(nevra)).map(String::from);
        Arc::make_mut(&mut self.records).insert(key(nevra), Record { reason, repo });
    }

    pub(super) fn forget(&mut self, nevra: &Nevra) {
        Arc::make_mut(&mut self.records).remove(&key(nevra));
    }
}
