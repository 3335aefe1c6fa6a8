//! The packages that dnf sees, and the queries with which it picks candidates before the solver runs.

use std::cell::OnceCell;
use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use super::{Config, Search};
use crate::manager::settings::Settings;
use crate::rpm::Nevra;
use crate::solver::{Id, Pool};

pub type Query = BTreeSet<Id>;

pub struct Sack {
    pub pool: Pool,
    /// Excluded or locked out. No query gives these.
    pub hidden: Query,
    /// For each package, those that obsolete it.
    obsoleters: OnceCell<BTreeMap<Id, Vec<Id>>>,
}

impl Sack {
    pub fn new(pool: Pool, config: &Config) -> Self {
        let mut sack = Self { pool, hidden: Query::new(), obsoleters: OnceCell::new() };
        let in_force = |scope: &str| !config.main.list("disable_excludes").any(|off| off == "all" || off == scope);
        let mut hidden = if in_force("main") { sack.ruled_out(&config.main) } else { Query::new() };
        for repo in config.enabled_repos().filter(|repo| in_force(&repo.id)) {
            hidden
                .extend(sack.ruled_out(&repo.settings).into_iter().filter(|&id| sack.pool.source(id).name == repo.id));
        }
        sack.hidden = hidden;
        sack
    }

    fn ruled_out(&self, settings: &Settings) -> Query {
        let matches = |key| -> Query { settings.list(key).flat_map(|spec| self.find(spec, Search::NAMES).1).collect() };
        let mut out = matches("excludepkgs");
        if settings.list("includepkgs").next().is_some() {
            let included = matches("includepkgs");
            out.extend(self.pool.ids().filter(|id| !included.contains(id)));
        }
        out
    }

    pub fn visible(&self, ids: impl IntoIterator<Item = Id>) -> Query {
        ids.into_iter().filter(|id| !self.hidden.contains(id)).collect()
    }

    pub fn all(&self) -> Query {
        self.visible(self.pool.ids())
    }

    pub fn all_installed(&self) -> Query {
        self.visible(self.pool.installed())
    }

    pub fn installed(&self, query: &Query) -> Query {
        query.iter().copied().filter(|&id| self.pool.is_installed(id)).collect()
    }

    pub fn available(&self, query: &Query) -> Query {
        query.iter().copied().filter(|&id| !self.pool.is_installed(id)).collect()
    }

    pub fn installed_named(&self, name: &str) -> Query {
        self.installed(&self.visible(self.pool.named(name)))
    }

    /// The packages whose builds are installed side by side.
    pub fn installonly(&self, config: &Config) -> Query {
        self.visible(config.installonly().flat_map(|marker| self.pool.providers(&marker)))
    }

    pub fn by_name(&self, query: &Query) -> BTreeMap<&str, Query> {
        self.group(query, |nevra| nevra.name.as_str())
    }

    pub fn by_name_and_arch(&self, query: &Query) -> BTreeMap<(&str, &str), Query> {
        self.group(query, |nevra| (nevra.name.as_str(), nevra.arch.as_str()))
    }

    fn group<'a, K: Ord>(&'a self, query: &Query, key: impl Fn(&'a Nevra) -> K) -> BTreeMap<K, Query> {
        let mut groups = BTreeMap::<K, Query>::new();
        for &id in query {
            groups.entry(key(self.pool.nevra(id))).or_default().insert(id);
        }
        groups
    }

    /// The newest of each name and arch.
    pub fn latest(&self, query: &Query) -> Query {
        best_of(self.by_name_and_arch(query).into_values(), |id| &self.pool.nevra(id).evr)
    }

    /// The newest of each name and arch in the best repos that have it.
    pub fn latest_by_priority(&self, query: &Query) -> Query {
        best_of(self.by_name_and_arch(query).into_values(), |id| (self.rank(id), &self.pool.nevra(id).evr))
    }

    /// All of each name in the best repos that have it.
    pub fn best_priority(&self, query: &Query) -> Query {
        best_of(self.by_name(query).into_values(), |id| self.rank(id))
    }

    fn rank(&self, id: Id) -> Reverse<i32> {
        Reverse(self.pool.source(id).priority)
    }

    /// Those that are newer than every installed build that they could replace.
    pub fn upgrades(&self, query: &Query) -> Query {
        self.replacing(query, Nevra::is_same_package, std::cmp::Ordering::Greater)
    }

    pub fn downgrades(&self, query: &Query) -> Query {
        self.replacing(query, |new, old| new.arch == old.arch, std::cmp::Ordering::Less)
    }

    fn replacing(&self, query: &Query, fits: impl Fn(&Nevra, &Nevra) -> bool, wanted: std::cmp::Ordering) -> Query {
        let replaces = |&id: &Id| {
            let new = self.pool.nevra(id);
            let installed = self.pool.named(&new.name).into_iter().filter(|&old| self.pool.is_installed(old));
            let builds = installed.map(|old| self.pool.nevra(old));
            let mut rivals = builds.filter(|old| fits(new, old)).peekable();
            rivals.peek().is_some() && rivals.all(|old| new.evr.compare(&old.evr) == wanted)
        };
        self.available(query).into_iter().filter(replaces).collect()
    }

    /// The packages that obsolete one of `targets`.
    pub fn obsoleters(&self, targets: &Query) -> Query {
        let index = self.obsoleters.get_or_init(|| {
            let mut index = BTreeMap::<Id, Vec<Id>>::new();
            for id in self.pool.ids() {
                self.pool.obsoleted_by(id).into_iter().for_each(|old| index.entry(old).or_default().push(id));
            }
            index
        });
        self.visible(targets.iter().filter_map(|target| index.get(target)).flatten().copied())
    }
}

/// From each group, all that have its greatest key.
fn best_of<K: Ord>(groups: impl Iterator<Item = Query>, key: impl Fn(Id) -> K) -> Query {
    groups.flat_map(|group| itertools::Itertools::max_set_by_key(group.into_iter(), |&id| key(id))).collect()
}
