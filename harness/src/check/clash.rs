//! Explains why a package moved against its resource, from the metadata of what moved with it.

use super::Inventory;
use super::evidence::Step;
use super::words;
use crate::catalog::{PackageWish, Wanted};
use crate::report::{Action, Event};
use crate::rpm::{Dependency, Evr, Package};

pub struct Explanation {
    pub cause: String,
    pub fix: String,
}

/// The resource that `event` went against, if it was done for something else.
pub fn offended<'a>(step: &Step<'a>, event: &Event) -> Option<(&'a Wanted, &'a PackageWish)> {
    let build = event.action.package()?;
    let is_own = |wanted: &Wanted| event.by.as_deref() == Some(&wanted.reference);
    if step.wishes.for_package(build).any(|(wanted, _)| is_own(wanted)) {
        return None;
    }
    step.wishes.for_package(build).find(|(_, wish)| goes_against(step, &event.action, wish))
}

fn goes_against(step: &Step, action: &Action, wish: &PackageWish) -> bool {
    // Kernels lie side by side, so one that fits is enough.
    let fitting_one_stays =
        |name| step.found().builds(name).any(|build| wish.admits(&build.evr) && step.left().packages.contains(build));
    match action {
        Action::Install(build) => !wish.admits(&build.evr) && !fitting_one_stays(&build.name),
        Action::Erase(build) => {
            let newer_one_came = step
                .events()
                .filter_map(|event| event.action.arrival())
                .any(|other| other.name == build.name && other.evr > build.evr && wish.admits(&other.evr));
            wish.admits(&build.evr) && !fitting_one_stays(&build.name) && !newer_one_came
        }
        Action::Downgrade { .. } if *wish == PackageWish::Latest => true,
        Action::Upgrade { from, to } | Action::Downgrade { from, to } => {
            !wish.admits(&to.evr) && !approaches(wish, &from.evr, &to.evr)
        }
        _ => false,
    }
}

/// Whether a move ends short of a pin, but nearer to it.
fn approaches(wish: &PackageWish, from: &Evr, to: &Evr) -> bool {
    match wish {
        PackageWish::Pinned(pin) => from.compare(to) == to.compare(&Evr::parse(pin)),
        PackageWish::Range(bounds) => bounds
            .iter()
            .all(|(comparison, bound)| comparison.admits(to.compare(bound)) || from.compare(to) == to.compare(bound)),
        _ => false,
    }
}

/// The other events of the rpm transaction that `event` is part of.
pub fn companions<'a>(step: &Step<'a>, event: &'a Event) -> impl Iterator<Item = &'a Event> {
    step.events().filter(move |other| {
        (other.transaction, &other.by) == (event.transaction, &event.by) && !std::ptr::eq(*other, event)
    })
}

/// The requirement of `dependant` that `provider` helps to meet.
pub fn requirement_on<'a>(dependant: &'a Package, provider: &Package) -> Option<&'a Dependency> {
    dependant.requires.iter().find(|requirement| names(requirement, provider))
}

fn names(dependency: &Dependency, package: &Package) -> bool {
    dependency.wanted().into_iter().any(|capability| package.satisfies(capability))
}

/// The cause lies with a package that came in the same transaction and needed this move.
pub fn by_an_arrival<'a>(inventory: &Inventory, step: &Step<'a>, event: &'a Event) -> Option<Explanation> {
    let (wanted, wish) = offended(step, event)?;
    let came = event.action.arrival().and_then(|build| inventory.get(build));
    let went = event.action.departure().and_then(|build| inventory.get(build));
    let demand = words::demand(wanted, wish);
    companions(step, event).find_map(|companion| {
        let culprit = inventory.get(companion.action.arrival()?)?;
        let needs = |dependency: &&Dependency| {
            came.is_some_and(|came| names(dependency, came)) && !went.is_some_and(|went| names(dependency, went))
        };
        let required = || culprit.requires.iter().find(needs).map(|it| format!("requires {it}"));
        let conflicting = || {
            culprit
                .conflicts
                .iter()
                .find(|it| went.is_some_and(|went| names(it, went)))
                .map(|it| format!("conflicts with {it}"))
        };
        let obsoleted = || {
            culprit
                .obsoletes
                .iter()
                .find(|it| went.is_some_and(|went| went.is_named_by(it)))
                .map(|it| format!("obsoletes {it}"))
        };
        let recommended = || culprit.recommends.iter().find(needs).map(|it| format!("recommends {it}"));
        let tie = required().or_else(conflicting).or_else(obsoleted).or_else(recommended)?;
        let name = &culprit.nevra.name;
        let hold = match companion.action.departure() {
            Some(earlier) => format!("pin {name} to {}", earlier.evr),
            None => format!("do without {}", culprit.nevra.without_arch()),
        };
        let cause = format!("{} {tie}, but {demand}", culprit.nevra.without_arch());
        Some(Explanation { cause, fix: format!("{hold}, or {}", give_way(wanted, wish, &event.action)) })
    })
}

/// The cause lies with a requirement of the package itself, which went away under it.
pub fn by_a_departure<'a>(inventory: &Inventory, step: &Step<'a>, event: &'a Event) -> Option<Explanation> {
    let dependant = inventory.get(event.action.departure()?)?;
    companions(step, event).find_map(|companion| {
        let provider = inventory.get(companion.action.departure()?)?;
        let requirement = requirement_on(dependant, provider)?;
        let successor = companion.action.arrival().and_then(|build| inventory.get(build));
        if successor.is_some_and(|successor| names(requirement, successor)) {
            return None;
        }
        let mut cause = format!("{} requires {requirement}, which was taken away", dependant.nevra.without_arch());
        let keep = format!("keep {}", provider.nevra.without_arch());
        let fix = match offended(step, event) {
            Some((wanted, wish)) => {
                cause += &format!(", but {}", words::demand(wanted, wish));
                format!("{keep}, or {}", give_way(wanted, wish, &event.action))
            }
            None => format!("{keep}, or declare {} absent before it", dependant.nevra.name),
        };
        Some(Explanation { cause, fix })
    })
}

/// No dependency is to blame: the command itself asked for the move.
pub fn by_the_command(step: &Step, event: &Event) -> Option<Explanation> {
    let (wanted, wish) = offended(step, event)?;
    Some(Explanation {
        cause: format!("{}, but the package manager doesn't know that", words::demand(wanted, wish)),
        fix: format!(
            "lock {} in the package manager, exclude it from {}, or {}",
            wanted.subject(),
            step.actor(event),
            give_way(wanted, wish, &event.action)
        ),
    })
}

fn give_way(wanted: &Wanted, wish: &PackageWish, action: &Action) -> String {
    match action.arrival() {
        Some(_) if *wish == PackageWish::Absent => format!("let {} stay", wanted.subject()),
        Some(build) => format!("move {} to {}", wanted.subject(), build.evr),
        None => format!("drop {}", wanted.reference),
    }
}
