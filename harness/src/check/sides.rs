//! On a transactional host: which Salt states belong inside a transaction and which outside, for findings about them.

use itertools::Itertools;

use super::evidence::Evidence;
use super::words;
use crate::catalog::salt::State;
use crate::report::Finding;
use crate::scenario::{CheckName, Side};
use crate::transactional::Zone;

/// The checks that a state on the wrong side sets off.
const AFFECTED: [CheckName; 4] = [CheckName::Failure, CheckName::LostChange, CheckName::Drift, CheckName::StaleService];

/// Adds the sides of all states to each finding about one that ran on the wrong side.
pub fn explain(evidence: &Evidence, findings: &mut [Finding]) {
    let applies = evidence.steps.iter().filter_map(|step| step.apply()).map(|(options, _)| options);
    let runs = applies.filter_map(|options| Some((options.catalog.salt_states(), options.transaction?)));
    for (states, ran) in runs.unique_by(|(states, ran)| (states.as_ptr(), *ran == Side::Inside)) {
        let placed = states.iter().filter_map(|state| Some((side_of(state)?, state))).collect_vec();
        let (right, wrong): (Vec<_>, Vec<_>) = placed.iter().partition(|((side, _), _)| *side == ran);
        let names = wrong
            .iter()
            .flat_map(|(_, state)| [&state.reference, &state.name])
            .collect::<std::collections::HashSet<_>>();
        let is_about_one = |finding: &&mut Finding| finding.subjects.iter().any(|subject| names.contains(subject));
        let by_reason = placed.iter().into_group_map_by(|((side, why), _)| (word(*side), *why));
        let rows = by_reason.into_iter().sorted_by_key(|(reason, _)| *reason).map(|((side, why), states)| {
            (side.to_owned(), format!("{}: {why}", words::list(states.iter().map(|(_, state)| &state.reference))))
        });
        let rows = rows.collect_vec();
        for finding in findings.iter_mut().filter(|it| AFFECTED.contains(&it.check)).filter(is_about_one) {
            let other = word(if ran == Side::Inside { Side::Outside } else { Side::Inside });
            finding.evidence.extend(rows.iter().cloned());
            finding.fix = match right.is_empty() {
                true => format!("apply this SLS with `transaction: {other}`"),
                false => format!(
                    "one run has one side, so move {} to an SLS that is applied with `transaction: {other}`",
                    words::list(wrong.iter().map(|(_, state)| &state.reference))
                ),
            };
        }
    }
}

fn word(side: Side) -> &'static str {
    if side == Side::Inside { "inside" } else { "outside" }
}

/// `None` for a state that works on both sides.
fn side_of(state: &State) -> Option<(Side, &'static str)> {
    let calls =
        |start: &str| state.name.starts_with(start) || state.own_arguments().any(|(key, _)| key.starts_with(start));
    match (&*state.module, Zone::of(&state.name)) {
        ("pkg", _) if !state.function.ends_with("held") => Some((Side::Inside, "the live root is read-only")),
        ("file", Zone::Snapshot) => Some((Side::Inside, "the live root is read-only")),
        ("file", Zone::Hidden | Zone::Fresh) => {
            Some((Side::Outside, "a transaction doesn't see the live system's volumes"))
        }
        ("service", _) => Some((Side::Outside, "systemd is offline in a transaction")),
        ("module" | "cmd", _) if calls("transactional_update.") || calls("transactional-update ") => {
            Some((Side::Outside, "a transaction can't start inside another"))
        }
        ("module", _) if calls("system.reboot") => Some((Side::Outside, "a reboot is ignored in a transaction")),
        _ => None,
    }
}
