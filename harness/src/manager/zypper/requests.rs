//! From the arguments of `install`, `update` and `remove` to the packages that are marked.
//!
//! zypper picks the build itself, so the solver never falls back to an older one.

use std::collections::{BTreeMap, BTreeSet};

use itertools::Itertools;

use super::grammar::Verb;
use super::spec::{Spec, join_operators};
use super::world::World;
use super::{Zypper, exit};
use crate::manager::call::{Flow, Stop};
use crate::solver::{Id, Selection};

#[derive(Default)]
pub struct Marks {
    pub install: BTreeSet<Id>,
    pub remove: BTreeSet<Id>,
    /// Each with the capability as it is shown.
    pub require: Vec<(String, Selection)>,
    pub forbid: Vec<(String, Selection)>,
}

impl Zypper<'_, '_> {
    pub fn mark(&mut self, world: &World) -> Flow<Marks> {
        let mut marks = Marks::default();
        let words = join_operators(&self.arguments.words).into_iter().sorted().dedup().collect_vec();
        let is_foreign =
            |word: &&String| word.ends_with(".rpm") || word.starts_with("pattern:") || word.starts_with("patch:");
        if let Some(word) = words.iter().find(is_foreign) {
            return self
                .call
                .pretend(format_args!("a zypper transaction with a file, a pattern or a patch (`{word}`)"));
        }
        let is_repo = |alias: &str| self.repos.iter().any(|repo| repo.id == alias);
        let parse = |word: &String| Spec::parse(word, self.verb != Verb::Remove, is_repo, &world.pool);
        let (wanted, unwanted): (Vec<_>, Vec<_>) = words.iter().map(parse).partition(|spec| spec.wanted);
        if let Some(Spec { capability, .. }) = unwanted.iter().find(|spec| spec.capability.name.starts_with('-')) {
            return self
                .fail(exit::INVALID_ARGUMENTS, format_args!("'{capability}' is not a package name or capability."));
        }
        // A wish and its opposite cancel out.
        let is_alone = |spec: &&Spec, others: &[Spec]| others.iter().all(|other| other.capability != spec.capability);
        let mut found = true;
        for spec in wanted.iter().filter(|spec| is_alone(spec, &unwanted)) {
            found &= self.mark_wanted(spec, world, &mut marks)?;
        }
        for spec in unwanted.iter().filter(|spec| is_alone(spec, &wanted) && self.verb != Verb::Update).collect_vec() {
            found &= self.mark_unwanted(spec, world, &mut marks);
        }
        if !found && !self.global.has("--ignore-unknown") {
            self.exit_code = exit::NOT_FOUND;
            if self.unattended() && self.verb != Verb::Remove {
                return Err(Stop::Exit(exit::NOT_FOUND));
            }
        }
        Ok(marks)
    }

    /// The providers to fall back on when no package has the name. `None` if there is nothing to go on with.
    fn providers(&mut self, spec: &Spec, world: &World) -> Option<Vec<Id>> {
        let text = &spec.text;
        if !self.arguments.has("--capability") {
            if self.arguments.has("--name") || self.arguments.has("--from") || spec.rewritten {
                self.complain(format_args!("Package '{text}' not found."));
                return None;
            }
            self.say(format_args!("'{text}' not found in package names. Trying capabilities."));
        }
        let providers = spec.providers(&world.pool);
        if providers.is_empty() {
            self.complain(format_args!("No provider of '{text}' found."));
        }
        Some(providers).filter(|providers| !providers.is_empty())
    }

    fn by_name(&self, spec: &Spec, world: &World) -> Vec<Id> {
        if self.arguments.has("--capability") { Vec::new() } else { spec.by_name(&world.pool) }
    }

    /// False if nothing was found.
    fn mark_wanted(&mut self, spec: &Spec, world: &World, marks: &mut Marks) -> Flow<bool> {
        let pool = &world.pool;
        let from = spec.repo.clone().map_or_else(|| self.chosen_repos("--from"), |repo| Ok(vec![repo]))?;
        let mut by_name = BTreeMap::<&str, Vec<Id>>::new();
        for id in
            self.by_name(spec, world).into_iter().filter(|&id| from.is_empty() || from.contains(&pool.source(id).name))
        {
            by_name.entry(&pool.nevra(id).name).or_default().push(id);
        }
        if by_name.is_empty() {
            let Some(providers) = self.providers(spec, world) else { return Ok(false) };
            let installed = providers.iter().filter(|&&id| pool.is_installed(id)).collect_vec();
            for &&id in installed.iter().filter(|_| self.verb == Verb::Install).collect_vec() {
                self.say(format_args!("'{}' providing '{}' is already installed.", pool.nevra(id).name, spec.text));
            }
            if installed.is_empty() {
                marks.require.push(selection(spec, providers));
            }
            return Ok(true);
        }
        let constrained = spec.capability.range.is_some() || spec.arch.is_some() || !from.is_empty();
        if self.verb == Verb::Update && by_name.keys().all(|name| world.installed(name).is_empty()) {
            self.say(format_args!("Package '{}' is not installed.", spec.text));
        }
        for (name, builds) in by_name {
            let unlocked = world.best(builds.iter().copied().filter(|id| !world.locked.contains(id)));
            let Some(best) = unlocked.or_else(|| world.best(builds)) else { continue };
            let Some(&installed) = world.installed(name).first() else {
                if self.verb == Verb::Install {
                    self.mark_build(best, world, marks);
                }
                continue;
            };
            let chosen = match world.highest(name) {
                None => installed,
                Some(_) if constrained => best,
                Some(highest) if self.arguments.has("--force") => highest,
                Some(_) => world.update_candidate(installed).unwrap_or_else(|| {
                    if world.vendor_change || pool.same_vendor(installed, best) { best } else { installed }
                }),
            };
            self.mark_update(spec, installed, chosen, world, marks);
        }
        Ok(true)
    }

    fn mark_update(&mut self, spec: &Spec, installed: Id, chosen: Id, world: &World, marks: &mut Marks) {
        let pool = &world.pool;
        let (old, new) = (pool.nevra(installed), pool.nevra(chosen));
        let same_version = new.evr.compare(&old.evr).is_eq();
        let asked_for = self.arguments.has("--oldpackage")
            || world.is_newer(chosen, installed)
            || (same_version && (spec.repo.is_some() || (spec.arch.is_some() && new.arch != old.arch)));
        if !pool.is_installed(chosen)
            && (self.arguments.has("--force") || (asked_for && !world.identical(installed, chosen)))
        {
            return self.mark_build(chosen, world, marks);
        }
        if !same_version {
            let repo = &pool.source(chosen).name;
            return self.say(format_args!(
                "The selected package '{new}' from repository '{repo}' has lower version than the installed one. \
                 Use 'zypper install --oldpackage {new}' to force installation of the package."
            ));
        }
        if self.verb == Verb::Install {
            self.say(format_args!("'{}' is already installed.", spec.text));
        }
        let name = &old.name;
        match world.highest(name) {
            None => self.say(format_args!(
                "Package '{name}' is not available in your repositories. Cannot reinstall, upgrade, or downgrade."
            )),
            Some(highest) if !world.is_newer(highest, installed) => self.say(format_args!(
                "No update candidate for '{old}'. The highest available version is already installed."
            )),
            Some(highest) => {
                let reason = if world.locked.contains(&highest) {
                    "it is locked"
                } else if !pool.same_vendor(highest, installed) {
                    "it is from a different vendor"
                } else if pool.source(highest).priority > pool.source(chosen).priority {
                    "it comes from a repository with a lower priority"
                } else {
                    "it does not match the specified version, architecture, or repository"
                };
                self.say(format_args!(
                    "There is an update candidate '{}' for '{old}', but {reason}.",
                    pool.nevra(highest)
                ));
            }
        }
    }

    fn mark_build(&mut self, id: Id, world: &World, marks: &mut Marks) {
        let name = &world.pool.nevra(id).name;
        if self.arguments.has("--force") {
            marks.install.insert(id);
        } else if world.has_locks(name) {
            marks.require.push(exact(id, world));
        } else if !world.installed(name).into_iter().any(|installed| world.identical(installed, id)) {
            // A name has one candidate, unless its builds go side by side.
            for other in world.available(name) {
                if marks.install.contains(&other) && !self.is_multiversion(other, world) {
                    marks.install.remove(&other);
                }
            }
            marks.install.insert(id);
        }
    }

    fn mark_unwanted(&mut self, spec: &Spec, world: &World, marks: &mut Marks) -> bool {
        let pool = &world.pool;
        let named = self.by_name(spec, world);
        let installed = named.iter().copied().filter(|&id| pool.is_installed(id)).collect_vec();
        for &id in &installed {
            if world.has_locks(&pool.nevra(id).name) {
                marks.forbid.push(exact(id, world));
            } else {
                marks.remove.insert(id);
            }
        }
        if !installed.is_empty() {
            return true;
        }
        let providers = if named.is_empty() { self.providers(spec, world) } else { Some(spec.providers(pool)) };
        match &providers {
            Some(providers) if providers.iter().any(|&id| pool.is_installed(id)) => {
                marks.forbid.push(selection(spec, providers.clone()));
            }
            Some(_) => self.say(format_args!("Package '{}' is not installed.", spec.text)),
            None => {}
        }
        providers.is_some()
    }
}

fn selection(spec: &Spec, providers: Vec<Id>) -> (String, Selection) {
    let selection = match spec.arch {
        Some(_) => Selection::OneOf(providers),
        None => Selection::Providers(spec.capability.clone()),
    };
    (spec.capability.to_string(), selection)
}

/// A locked package is asked for as a capability, so that the solver reports the lock rather than lift it.
fn exact(id: Id, world: &World) -> (String, Selection) {
    let nevra = world.pool.nevra(id);
    let copies = world.pool.named(&nevra.name).into_iter().filter(|&copy| world.pool.nevra(copy) == nevra);
    (format!("{}.{} = {}", nevra.name, nevra.arch, nevra.evr), Selection::OneOf(copies.collect()))
}
