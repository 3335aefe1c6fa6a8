//! Why a request can't be met, as data that each manager puts into its own words.

use rattler_libsolv_c as ffi;

use super::raw::{Queue, owned_text};
use super::{Id, Solution};

#[derive(Debug, Clone)]
pub struct Problem {
    /// The rule that libsolv thinks the most telling.
    pub main: Rule,
    /// All the rules that together leave no way out.
    pub rules: Vec<Rule>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Rule {
    pub kind: RuleKind,
    pub source: Option<Id>,
    pub target: Option<Id>,
    pub dependency: String,
    /// In libsolv's own words.
    pub text: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum RuleKind {
    /// An installed package may be neither kept nor replaced.
    Update,
    Job,
    Best,
    NotInstallable,
    NothingProvides,
    Requires,
    Conflicts,
    SelfConflict,
    SameName,
    Obsoletes,
    InstalledObsoletes,
    ImplicitObsoletes,
    Other,
}

/// One change to the request that helps to solve a problem.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Remedy {
    /// Give up the job at this index.
    DropJob(usize),
    Erase(Id),
    Replace {
        old: Id,
        new: Id,
    },
    /// Keep or install this package against the policy.
    Allow(Id),
}

impl Solution<'_> {
    pub fn problems(&self) -> Vec<Problem> {
        // SAFETY: the solver has run; problems count from 1, and each rule's details come as four numbers.
        self.with_hiding(|| unsafe {
            let problem = |number| {
                let (mut source, mut target, mut dependency) = (0, 0, 0);
                let main = ffi::solver_findproblemrule(self.solver, number);
                let kind =
                    ffi::solver_ruleinfo(self.solver, main, &raw mut source, &raw mut target, &raw mut dependency);
                let details = |rule| Queue::collect(|queue| _ = ffi::solver_allruleinfos(self.solver, rule, queue));
                let rules = Queue::collect(|queue| ffi::solver_findallproblemrules(self.solver, number, queue));
                let rules: Vec<_> = rules.into_iter().flat_map(details).collect();
                Problem {
                    main: self.rule(&[kind as ffi::Id, source, target, dependency]),
                    rules: rules.as_chunks().0.iter().map(|details| self.rule(details)).collect(),
                }
            };
            (1..=ffi::solver_problem_count(self.solver) as ffi::Id).map(problem).collect()
        })
    }

    /// The ways out of the problem at `index`.
    pub fn remedies(&self, index: usize) -> Vec<Vec<Remedy>> {
        // SAFETY: the problem exists, and its solutions count from 1.
        self.with_hiding(|| unsafe {
            assert!(index < ffi::solver_problem_count(self.solver) as usize);
            let problem = index as ffi::Id + 1;
            let way = |solution| {
                let (mut element, mut first, mut second) = (0, 0, 0);
                let next = || {
                    let (first_out, second_out) = (&raw mut first, &raw mut second);
                    element = ffi::solver_next_solutionelement(
                        self.solver,
                        problem,
                        solution,
                        element,
                        first_out,
                        second_out,
                    );
                    (element != 0).then(|| self.remedy(first, second))
                };
                std::iter::from_fn(next).flatten().collect()
            };
            (1..=ffi::solver_solution_count(self.solver, problem) as ffi::Id).map(way).collect()
        })
    }

    fn remedy(&self, first: ffi::Id, second: ffi::Id) -> Option<Remedy> {
        if first == ffi::SOLVER_SOLUTION_JOB as ffi::Id {
            return Some(Remedy::DropJob((second as usize - 1) / 2));
        }
        match (self.pool.id(first), self.pool.id(second)) {
            (Some(old), Some(new)) => Some(Remedy::Replace { old, new }),
            (Some(old), None) => Some(Remedy::Erase(old)),
            (None, other) => other.map(Remedy::Allow),
        }
    }

    /// # Safety
    /// The numbers must be the details of a rule, as this solver gave them.
    unsafe fn rule(&self, &[kind, source, target, dependency]: &[ffi::Id; 4]) -> Rule {
        let info = kind as ffi::SolverRuleinfo;
        let kind = match info {
            ffi::SolverRuleinfo_SOLVER_RULE_UPDATE => RuleKind::Update,
            ffi::SolverRuleinfo_SOLVER_RULE_JOB => RuleKind::Job,
            ffi::SolverRuleinfo_SOLVER_RULE_BEST => RuleKind::Best,
            ffi::SolverRuleinfo_SOLVER_RULE_PKG_NOT_INSTALLABLE => RuleKind::NotInstallable,
            ffi::SolverRuleinfo_SOLVER_RULE_PKG_NOTHING_PROVIDES_DEP => RuleKind::NothingProvides,
            ffi::SolverRuleinfo_SOLVER_RULE_PKG_REQUIRES => RuleKind::Requires,
            ffi::SolverRuleinfo_SOLVER_RULE_PKG_CONFLICTS => RuleKind::Conflicts,
            ffi::SolverRuleinfo_SOLVER_RULE_PKG_SELF_CONFLICT => RuleKind::SelfConflict,
            ffi::SolverRuleinfo_SOLVER_RULE_PKG_SAME_NAME => RuleKind::SameName,
            ffi::SolverRuleinfo_SOLVER_RULE_PKG_OBSOLETES => RuleKind::Obsoletes,
            ffi::SolverRuleinfo_SOLVER_RULE_PKG_INSTALLED_OBSOLETES => RuleKind::InstalledObsoletes,
            ffi::SolverRuleinfo_SOLVER_RULE_PKG_IMPLICIT_OBSOLETES => RuleKind::ImplicitObsoletes,
            _ => RuleKind::Other,
        };
        // A job's rule holds the job's own numbers in place of packages.
        let of_job = info & ffi::SOLVER_RULE_TYPEMASK as ffi::SolverRuleinfo == ffi::SolverRuleinfo_SOLVER_RULE_JOB;
        let package = |raw| self.pool.id(raw).filter(|_| !of_job);
        // SAFETY: as the caller promises. Outside a job's rule, `dependency` is one of the pool's, or 0.
        unsafe {
            Rule {
                kind,
                source: package(source),
                target: package(target),
                dependency: owned_text(ffi::pool_dep2str(self.pool.raw(), if of_job { 1 } else { dependency })),
                text: owned_text(ffi::solver_problemruleinfo2str(self.solver, info, source, target, dependency)),
            }
        }
    }
}
