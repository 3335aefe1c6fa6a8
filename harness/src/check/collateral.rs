//! `collateral`: a command run for something else moved a managed package against its resource,
//! or erased a dependant that nobody asked to remove.

use std::collections::HashSet;

use globset::Glob;
use indexmap::IndexMap;

use super::clash::{self, Explanation};
use super::evidence::{Evidence, Step};
use super::words;
use crate::catalog::PackageWish;
use crate::report::{Action, Event, Finding, StepKind};
use crate::rpm::{Nevra, Package};
use crate::scenario::CheckName;

pub fn check(evidence: &Evidence, claimed: &HashSet<String>) -> Vec<Finding> {
    let mut findings: IndexMap<&str, Finding> = IndexMap::new();
    for step in &evidence.steps {
        for event in step.events() {
            let Some(build) = event.action.package().filter(|build| !claimed.contains(&build.name)) else { continue };
            let Some(Explanation { cause, fix }) = explain(evidence, step, event, build) else { continue };
            let finding = findings.entry(&build.name).or_insert_with(|| Finding {
                check: CheckName::Collateral,
                subjects: vec![build.name.clone()],
                summary: format!("{} {} on the side", step.actor(event), words::did(&event.action)),
                evidence: Vec::new(),
                cause,
                fix,
            });
            let moves = clash::companions(step, event).filter(|other| other.action.package().is_some());
            finding
                .evidence
                .push((step.label.clone(), words::deeds(step, &[event].into_iter().chain(moves).collect::<Vec<_>>())));
        }
    }
    findings.into_values().collect()
}

fn explain<'a>(evidence: &Evidence, step: &Step<'a>, event: &'a Event, build: &Nevra) -> Option<Explanation> {
    let inventory = evidence.inventory;
    let offends = clash::offended(step, event).is_some();
    if !(offends || is_unmanaged_loss(evidence, step, event)) || was_named(step, event, build) {
        return None;
    }
    clash::by_an_arrival(inventory, step, event)
        .or_else(|| clash::by_a_departure(inventory, step, event))
        .or_else(|| clash::by_the_command(step, event))
}

/// An erasure that no resource wants, and that is neither a package's succession nor the limit on kernels.
fn is_unmanaged_loss<'a>(evidence: &Evidence, step: &Step<'a>, event: &'a Event) -> bool {
    let Action::Erase(build) = &event.action else { return false };
    let Some(package) = evidence.inventory.get(build).filter(|package| !package.installonly) else { return false };
    let wanted_gone = step.wishes.for_package(build).any(|(_, wish)| *wish == PackageWish::Absent);
    let mut arrivals =
        clash::companions(step, event).filter_map(|other| evidence.inventory.get(other.action.arrival()?));
    let succeeded = |other: &Package| {
        other.nevra.name == build.name || other.obsoletes.iter().any(|obsolete| package.is_named_by(obsolete))
    };
    !wanted_gone && !arrivals.any(succeeded) && !is_cleaned_up(evidence, step, event, package)
}

/// dnf also removes what only the erased packages needed, and one of those may well require another.
fn is_cleaned_up<'a>(evidence: &Evidence, step: &Step<'a>, event: &'a Event, package: &Package) -> bool {
    let erased = clash::companions(step, event).filter(|other| matches!(other.action, Action::Erase(_)));
    let erased: Vec<_> = erased.filter_map(|other| evidence.inventory.get(other.action.departure()?)).collect();
    let is_target = |other: &Package| was_named(step, event, &other.nevra);
    if !erased.iter().any(|other| is_target(other)) {
        return false;
    }
    // A dependant reaches a target through requirements; a cleaned-up package does not.
    let mut reached = vec![package];
    let mut next = 0;
    while let Some(&dependant) = reached.get(next) {
        let is_new = |other: &&&Package| !reached.iter().any(|known| known.nevra == other.nevra);
        let providers: Vec<_> = erased
            .iter()
            .filter(is_new)
            .filter(|other| clash::requirement_on(dependant, other).is_some())
            .copied()
            .collect();
        reached.extend(providers);
        next += 1;
    }
    !reached.into_iter().any(is_target)
}

/// Whether the command behind `event` asked for `build` itself.
fn was_named(step: &Step, event: &Event, build: &Nevra) -> bool {
    let typed = match &step.report.kind {
        StepKind::Run { command, .. } => Some(command.as_str()),
        _ => None,
    };
    let executed = step.events().filter(|other| other.by == event.by).filter_map(|other| match &other.action {
        Action::Exec(command) => Some(command.as_str()),
        _ => None,
    });
    let called = step.report.commands.iter().filter(|call| call.by == event.by).map(|call| call.line.as_str());
    let mut words =
        typed.into_iter().chain(executed).chain(called).flat_map(|line| line.split([' ', '\n', ';', '\'', '"']));
    words.any(|word| {
        let names_a_family = || {
            word.contains('*')
                && word != "*"
                && Glob::new(word).is_ok_and(|glob| glob.compile_matcher().is_match(&build.name))
        };
        build.answers_to(word) || names_a_family()
    })
}
