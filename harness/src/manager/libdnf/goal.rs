//! The jobs of one transaction, with the policy that libdnf adds to them.

use super::{Config, Query, Sack, Search, Unsolved};
use crate::manager::Memory;
use crate::manager::call::{Call, Flow};
use crate::rpm::{Capability, Dependency};
use crate::solver::{Action, Flag, Id, Job, Modifiers, Reason, Selection, Solution, Step, StepKind};

#[derive(Debug, Clone, Default)]
pub struct Goal {
    pub jobs: Vec<Job>,
    /// Any installed package but a protected one may go to make room.
    pub allow_erasing: bool,
    pub best: bool,
    /// These override the solver flags of dnf 4.
    pub flags: Vec<(Flag, bool)>,
    allow_downgrade: bool,
    /// With the running kernel.
    protected: Query,
    running_kernel: Option<Id>,
}

/// A transaction in order, with the reason for each step.
pub struct Plan {
    pub steps: Vec<Step>,
    pub reasons: Vec<Reason>,
}

impl Goal {
    pub fn new(call: &mut Call, sack: &Sack, config: &Config) -> Flow<Self> {
        let booted = call.system.boot().0;
        let running_kernel = sack.pool.installed().find(|&id| Some(sack.pool.nevra(id)) == booted.as_ref());
        let mut protected: Query =
            config.protected_names(call)?.iter().flat_map(|name| sack.installed_named(name)).collect();
        protected.extend(running_kernel.filter(|_| config.left_on("protect_running_kernel")));
        Ok(Self { best: config.opted_in("best"), protected, running_kernel, ..Self::default() })
    }

    pub fn protected(&self) -> impl Iterator<Item = Id> {
        self.protected.iter().copied()
    }

    pub fn push(&mut self, action: Action, candidates: Query, modifiers: Modifiers) {
        let job = Job::new(action, Selection::OneOf(candidates.into_iter().collect()));
        self.jobs.push(job.with(Modifiers::EXACT | modifiers));
    }

    /// Installs one of the candidates. Unless `strict`, it is skipped if that can't be done.
    pub fn install(&mut self, candidates: Query, strict: bool) {
        self.allow_downgrade = true;
        self.push(Action::Install, candidates, Modifiers::WEAK.when(!strict));
    }

    pub fn upgrade(&mut self, candidates: Query) {
        self.push(Action::Update, candidates, Modifiers::TARGETED);
    }

    pub fn sync(&mut self, candidates: Query) {
        self.allow_downgrade = true;
        self.push(Action::DistUpgrade, candidates, Modifiers::NONE);
    }

    pub fn erase(&mut self, id: Id, clean_deps: bool) {
        self.jobs.push(Job::one(Action::Erase, id).with(Modifiers::CLEAN_DEPS.when(clean_deps)));
    }

    /// The same goal with nothing let off, whose problems say what the real one skipped.
    pub fn insisting(&self) -> Self {
        let jobs = self.jobs.iter().map(|job| Job { modifiers: job.modifiers.without(Modifiers::WEAK), ..job.clone() });
        Self { jobs: jobs.collect(), best: true, allow_erasing: false, ..self.clone() }
    }

    /// The installed packages that came as dependencies and that nothing needs any more.
    pub fn unneeded(sack: &Sack, config: &Config, memory: &Memory) -> Query {
        let jobs: Vec<_> = user_installed(sack, memory).chain(multiversion(config)).collect();
        sack.visible(Self::default().solve(sack, config, &jobs).unneeded())
    }

    pub fn resolve(&self, sack: &Sack, config: &Config, memory: &Memory) -> Result<Plan, Unsolved> {
        let mut jobs = self.jobs.clone();
        if jobs.iter().any(|job| job.action == Action::Erase) {
            jobs.extend(user_installed(sack, memory));
        }
        jobs.iter_mut().for_each(|job| job.modifiers = job.modifiers | Modifiers::FORCE_BEST.when(self.best));
        jobs.extend(excluded_from_weak(sack, config).into_iter().map(|id| Job::one(Action::ExcludeFromWeak, id)));
        jobs.extend(multiversion(config));
        if self.allow_erasing {
            jobs.extend(self.erasable(sack));
        }
        let mut solution = self.solve(sack, config, &jobs);
        let over_limit = if solution.failed() { Vec::new() } else { self.limit_installonly(sack, config, &solution) };
        if !over_limit.is_empty() {
            jobs.extend(over_limit.into_iter().chain(self.erasable(sack)));
            solution = self.solve(sack, config, &jobs);
        }
        if solution.failed() {
            return Err(Unsolved::new(solution.problems(), &self.protected));
        }
        let steps = solution.steps();
        let lost = self.protected_among(&steps);
        if !lost.is_empty() {
            return Err(Unsolved { protected: lost, problems: Vec::new() });
        }
        Ok(Plan { reasons: solution.reasons(&steps), steps })
    }

    fn solve<'a>(&self, sack: &'a Sack, config: &Config, jobs: &[Job]) -> Solution<'a> {
        let vendor_change = config.left_on("allow_vendor_change");
        let flags = [
            (Flag::AllowVendorChange, vendor_change),
            (Flag::DupAllowVendorChange, vendor_change),
            (Flag::KeepOrphans, true),
            (Flag::BestObeyPolicy, true),
            (Flag::YumObsoletes, true),
            (Flag::IgnoreRecommended, !config.left_on("install_weak_deps")),
            (Flag::AllowDowngrade, self.allow_downgrade),
        ];
        sack.pool.solve(jobs, &[&flags[..], &self.flags].concat(), &sack.hidden)
    }

    fn erasable(&self, sack: &Sack) -> impl Iterator<Item = Job> {
        (&sack.all_installed() - &self.protected).into_iter().map(|id| Job::one(Action::AllowUninstall, id))
    }

    /// A protected package may be obsoleted, unless it is the running kernel.
    fn protected_among(&self, steps: &[Step]) -> Query {
        let removed = steps.iter().flat_map(|step| match step.kind {
            StepKind::Erase => Some(step.id),
            StepKind::Reinstall => None,
            _ => self.running_kernel.filter(|kernel| step.replaces.contains(kernel)),
        });
        removed.filter(|id| self.protected.contains(id)).collect()
    }

    /// The jobs that bring each installonly name back to its limit.
    fn limit_installonly(&self, sack: &Sack, config: &Config, solution: &Solution) -> Vec<Job> {
        let pool = &sack.pool;
        let limit = config.installonly_limit();
        let is_in_use = |id: Id| {
            self.running_kernel.is_some_and(|kernel| {
                pool.nevra(id).evr == pool.nevra(kernel).evr
                    || pool.package(id).requires.iter().any(|needed| pool.candidates(needed).contains(&kernel))
            })
        };
        let mut jobs = Vec::new();
        for marker in config.installonly().filter(|_| limit > 0) {
            let (kept, unused): (Query, Query) =
                pool.providers(&marker).into_iter().partition(|&id| solution.keeps(id));
            if sack.available(&kept).is_empty() {
                continue;
            }
            for (name, builds) in sack.by_name(&kept).into_iter().filter(|(_, builds)| builds.len() > limit) {
                let mut builds = Vec::from_iter(builds);
                builds
                    .sort_by_key(|&id| std::cmp::Reverse((!pool.is_installed(id), is_in_use(id), &pool.nevra(id).evr)));
                jobs.extend(builds[..limit].iter().map(|&id| Job::one(Action::Install, id)));
                // The repo's copy of a build that goes must not come in its place.
                let copies = sack.available(&unused).into_iter().filter(|&id| pool.nevra(id).name == name);
                jobs.extend(copies.chain(builds[limit..].iter().copied()).map(|id| Job::one(Action::Erase, id)));
            }
        }
        jobs
    }
}

impl Plan {
    /// No reason stands for any.
    pub fn of_kind(&self, kind: StepKind, reason: Option<Reason>) -> impl Iterator<Item = &Step> {
        let steps = self.steps.iter().zip(&self.reasons);
        steps
            .filter(move |(step, own)| step.kind == kind && reason.is_none_or(|one| one == **own))
            .map(|(step, _)| step)
    }

    /// Notes why each package is there, as dnf's history does.
    pub fn record(&self, sack: &Sack, memory: &mut Memory, done: impl Fn(Id) -> bool) {
        let (pool, before) = (&sack.pool, memory.clone());
        let erased: Query = self.steps.iter().filter(|step| step.kind == StepKind::Erase).map(|step| step.id).collect();
        for (step, &reason) in self.steps.iter().zip(&self.reasons).filter(|(step, _)| done(step.id)) {
            let nevra = pool.nevra(step.id);
            let siblings = sack.installed_named(&nevra.name);
            let reason = match step.kind {
                StepKind::Erase => {
                    if (&siblings - &erased).iter().all(|&other| pool.nevra(other).arch != nevra.arch) {
                        memory.forget(nevra);
                    }
                    continue;
                }
                StepKind::Install if siblings.iter().all(|&other| pool.nevra(other).arch != nevra.arch) => {
                    step.replaces.iter().map(|&old| before.reason(pool.nevra(old))).fold(reason, Reason::max)
                }
                _ => before.reason(nevra),
            };
            memory.record(nevra, reason, Some(&pool.source(step.id).name));
        }
    }
}

fn multiversion(config: &Config) -> impl Iterator<Item = Job> {
    config.installonly().map(|marker| Job::new(Action::Multiversion, Selection::Providers(marker)))
}

fn user_installed(sack: &Sack, memory: &Memory) -> impl Iterator<Item = Job> {
    let requested = |id: &Id| memory.reason(sack.pool.nevra(*id)) == Reason::Requested;
    sack.all_installed().into_iter().filter(requested).map(|id| Job::one(Action::UserInstalled, id))
}

/// A weak dependency that is unmet now was turned down once, so it is not brought in again.
fn excluded_from_weak(sack: &Sack, config: &Config) -> Query {
    let pool = &sack.pool;
    let named =
        config.main.list("exclude_from_weak").flat_map(|spec| sack.available(&sack.find(spec, Search::NAMES).1));
    let mut excluded: Query = named.collect();
    if !config.left_on("exclude_from_weak_autodetect") {
        return excluded;
    }
    for recommended in pool.installed().flat_map(|id| simple(&pool.package(id).recommends)) {
        let providers = sack.visible(pool.providers(&Capability { range: None, ..recommended.clone() }));
        if sack.installed(&providers).is_empty() {
            excluded.extend(providers);
        }
    }
    let is_installed = |id| pool.is_installed(id);
    excluded.extend(pool.ids().filter(|&id| {
        simple(&pool.package(id).supplements).any(|target| pool.providers(target).into_iter().any(is_installed))
            && !pool.named(&pool.nevra(id).name).into_iter().any(is_installed)
    }));
    excluded
}

fn simple(dependencies: &[Dependency]) -> impl Iterator<Item = &Capability> {
    dependencies.iter().filter_map(|one| if let Dependency::Simple(capability) = one { Some(capability) } else { None })
}
