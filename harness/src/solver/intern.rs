//! Packages in libsolv's terms. A large repo is translated once a thread, and kept from command to command.

use std::cell::RefCell;
use std::fmt::Write;
use std::rc::Rc;
use std::sync::Arc;

use rattler_libsolv_c as ffi;

use super::raw::RawPool;
use crate::rpm::{Capability, Comparison, Dependency, Evr, Package};

/// From this many packages on, translating a repo costs more than the larger table of names that keeping it leaves.
const LARGE_REPO: usize = 200;

/// What `installonly: true` stands for in a package's header.
const INSTALLONLY_PROVIDES: [&str; 2] = ["installonlypkg(kernel)", "multiversion(kernel)"];

pub type Packages = Arc<Vec<Arc<Package>>>;

/// Solvables without a repo, and the zero-ended lists of dependencies into which they point.
pub struct Translated {
    pub solvables: Vec<ffi::Solvable>,
    pub lists: Vec<ffi::Id>,
}

/// A table of names, with the large repos that were translated into it.
pub struct Vocabulary {
    pub pool: RawPool,
    kept: Vec<(Packages, Rc<Translated>)>,
    all_files: bool,
}

thread_local! {
    static SPARE: RefCell<Option<Vocabulary>> = const { RefCell::new(None) };
}

impl Vocabulary {
    /// The thread's spare one if it holds a large repo of these, and else a new one.
    pub fn for_repos<'a>(mut repos: impl Iterator<Item = &'a Packages>, all_files: bool) -> Self {
        let fits = |spare: &mut Self| spare.all_files == all_files && repos.any(|repo| spare.find(repo).is_some());
        let spare = SPARE.with_borrow_mut(|spare| spare.take_if(fits));
        spare.unwrap_or_else(|| Self { pool: RawPool::new(), kept: Vec::new(), all_files })
    }

    /// Makes this the thread's spare one, if it holds a repo that somebody still has.
    pub fn put_back(mut self) {
        self.kept.retain(|(packages, _)| Arc::strong_count(packages) > 1);
        if !self.kept.is_empty() {
            SPARE.set(Some(self));
        }
    }

    fn find(&self, repo: &Packages) -> Option<Rc<Translated>> {
        self.kept.iter().find(|(packages, _)| Arc::ptr_eq(packages, repo)).map(|(_, translated)| translated.clone())
    }

    pub fn repo(&mut self, repo: &Packages) -> Rc<Translated> {
        self.find(repo).unwrap_or_else(|| {
            let translated = Rc::new(self.translate(repo, self.all_files));
            if repo.len() >= LARGE_REPO {
                self.kept.push((repo.clone(), translated.clone()));
            }
            translated
        })
    }

    pub fn translate(&self, packages: &[Arc<Package>], all_files: bool) -> Translated {
        let mut translator = Translator::new(&self.pool);
        // Offset 0 stands for "no list".
        let mut lists = vec![0];
        let solvables = packages.iter().map(|package| translator.solvable(package, all_files, &mut lists)).collect();
        Translated { solvables, lists }
    }
}

/// Whether a repo's primary metadata lists this file. The others are in `filelists`, which is not read by default.
fn is_primary_file(path: &str) -> bool {
    path.starts_with("/etc/") || path.contains("bin/") || path == "/usr/lib/sendmail"
}

pub struct Translator<'a> {
    pool: &'a RawPool,
    scratch: String,
}

impl<'a> Translator<'a> {
    pub fn new(pool: &'a RawPool) -> Self {
        Self { pool, scratch: String::new() }
    }

    fn solvable(&mut self, package: &Package, all_files: bool, lists: &mut Vec<ffi::Id>) -> ffi::Solvable {
        let pool = self.pool;
        let (name, evr) = (pool.word(&package.nevra.name), self.evr(&package.nevra.evr));
        let markers = INSTALLONLY_PROVIDES.into_iter().filter(|_| package.installonly);
        let files = package.files.keys().map(String::as_str).filter(|path| all_files || is_primary_file(path));
        let provides = (package.provides.iter().map(|provided| self.capability(provided)))
            .chain([pool.relation(name, ffi::REL_EQ, evr)])
            .chain(markers.chain(files).map(|word| pool.word(word)));
        let provides = push_list(lists, provides);
        let obsoletes = push_list(lists, package.obsoletes.iter().map(|obsolete| self.capability(obsolete)));
        let mut dependencies = |all: &[Dependency]| {
            // rpm itself meets these.
            let is_rpmlib = |one: &&Dependency| matches!(one, Dependency::Simple(c) if c.name.starts_with("rpmlib("));
            push_list(lists, all.iter().filter(|one| !is_rpmlib(one)).map(|one| self.dependency(one)))
        };
        ffi::Solvable {
            name,
            arch: pool.word(&package.nevra.arch),
            evr,
            vendor: package.vendor.as_deref().map_or(0, |vendor| pool.word(vendor)),
            repo: std::ptr::null_mut(),
            provides,
            obsoletes,
            conflicts: dependencies(&package.conflicts),
            requires: dependencies(&package.requires),
            recommends: dependencies(&package.recommends),
            suggests: 0,
            supplements: dependencies(&package.supplements),
            enhances: 0,
        }
    }

    fn evr(&mut self, evr: &Evr) -> ffi::Id {
        self.scratch.clear();
        let _ = write!(self.scratch, "{evr}");
        self.pool.word(&self.scratch)
    }

    pub fn capability(&mut self, capability: &Capability) -> ffi::Id {
        let name = self.pool.word(&capability.name);
        let Some((comparison, evr)) = capability.range.as_deref() else { return name };
        let operator = match comparison {
            Comparison::Less => ffi::REL_LT,
            Comparison::AtMost => ffi::REL_LT | ffi::REL_EQ,
            Comparison::Equal => ffi::REL_EQ,
            Comparison::AtLeast => ffi::REL_GT | ffi::REL_EQ,
            Comparison::Greater => ffi::REL_GT,
        };
        self.pool.relation(name, operator, self.evr(evr))
    }

    pub fn dependency(&mut self, dependency: &Dependency) -> ffi::Id {
        match dependency {
            Dependency::Simple(capability) => self.capability(capability),
            Dependency::And(all) => self.chain(ffi::REL_AND, all.iter()),
            Dependency::Or(all) => self.chain(ffi::REL_OR, all.iter()),
            Dependency::With(all) => self.chain(ffi::REL_WITH, all.iter()),
            Dependency::Without(wanted, unwanted) => self.chain(ffi::REL_WITHOUT, [&**wanted, unwanted].into_iter()),
            Dependency::If { then, condition, otherwise } | Dependency::Unless { then, condition, otherwise } => {
                let operator =
                    if matches!(dependency, Dependency::If { .. }) { ffi::REL_COND } else { ffi::REL_UNLESS };
                let rest = self.chain(ffi::REL_ELSE, [&**condition].into_iter().chain(otherwise.as_deref()));
                self.pool.relation(self.dependency(then), operator, rest)
            }
        }
    }

    /// Nests to the right, as libsolv's own parser does.
    fn chain<'d>(&mut self, operator: u32, operands: impl DoubleEndedIterator<Item = &'d Dependency>) -> ffi::Id {
        let pool = self.pool;
        let ids = operands.rev().map(|operand| self.dependency(operand));
        ids.reduce(|right, left| pool.relation(left, operator, right)).unwrap_or_else(|| pool.word(""))
    }
}

fn push_list(lists: &mut Vec<ffi::Id>, ids: impl Iterator<Item = ffi::Id>) -> ffi::Offset {
    let start = lists.len();
    lists.extend(ids);
    if lists.len() == start {
        return 0;
    }
    lists.push(0);
    start as ffi::Offset
}
