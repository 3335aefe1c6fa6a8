//! The checks and expectations. They read only the timeline and the scenario, so they serve every target.
//!
//! **One cause gives one finding:** a check that explains a resource or a package claims it, and later checks leave it alone.

mod broken_rpmdb;
mod clash;
mod collateral;
mod cycle;
mod drift;
mod early_restart;
mod evidence;
mod expect;
mod failure;
mod file_history;
mod flapping;
mod inventory;
mod late_convergence;
mod lost_change;
mod lost_refresh;
mod overwritten_file;
mod phantom_change;
mod reboot_loop;
mod reboot_pending;
mod restart_loop;
mod series;
mod sides;
mod stale_service;
mod timeout;
mod words;

use std::collections::HashSet;

pub use expect::matches;
pub use file_history::FileHistory;
pub use inventory::Inventory;

use crate::report::{Finding, Report, Timeline};
use crate::scenario::{CheckName, Expectations, FindingPattern, Scenario};
use evidence::Evidence;

/// How often `settle` applies before it gives up.
pub const MOST_APPLIES: usize = 20;

pub struct Verdict {
    pub findings: Vec<Finding>,
    pub unmet: Vec<String>,
}

/// Runs every check, and judges the scenario's own `expect`.
pub fn at_the_end(scenario: &Scenario, inventory: &Inventory, timeline: &Timeline) -> Verdict {
    let findings = findings(scenario, inventory, timeline);
    let mut unmet = expect::findings(&expected(scenario, false), &findings);
    unmet.extend(expect::facts(&scenario.expect, timeline));
    Verdict { findings, unmet }
}

/// Adds what `explore` found to the report of one run.
pub fn add_explored(scenario: &Scenario, report: &mut Report, mut findings: Vec<Finding>) {
    findings.retain(|finding| counts(scenario, finding));
    report.unmet.extend(expect::findings(&expected(scenario, true), &findings));
    report.findings.extend(findings);
}

/// The findings that a scenario expects of `explore`, or those that it expects of any run.
fn expected(scenario: &Scenario, of_explore: bool) -> Vec<FindingPattern> {
    let patterns = scenario.expect.findings.iter().flatten();
    patterns.filter(|pattern| (pattern.check == CheckName::OrderDependent) == of_explore).cloned().collect()
}

fn counts(scenario: &Scenario, finding: &Finding) -> bool {
    !scenario.ignore.iter().any(|pattern| matches(pattern, finding))
}

/// Judges an `expect` step against the steps before it.
pub fn so_far(scenario: &Scenario, inventory: &Inventory, timeline: &Timeline, expected: &Expectations) -> Vec<String> {
    let about_findings = expected
        .findings
        .iter()
        .flat_map(|patterns| expect::findings(patterns, &findings(scenario, inventory, timeline)));
    let place =
        expected.location.as_ref().map_or_else(|| "an expect step".to_owned(), |at| format!("line {}", at.line));
    about_findings.chain(expect::facts(expected, timeline)).map(|unmet| format!("{place}: {unmet}")).collect()
}

fn findings(scenario: &Scenario, inventory: &Inventory, timeline: &Timeline) -> Vec<Finding> {
    let evidence = Evidence::new(scenario, inventory, timeline);
    let flapping = flapping::check(&evidence);
    let flapped = subjects(&flapping);
    let collateral = collateral::check(&evidence, &flapped);
    let moved = &flapped | &subjects(&collateral);
    let phantom_change = phantom_change::check(&evidence, &flapped);
    let lost_change = lost_change::check(&evidence);
    let drift = drift::check(&evidence, &(&moved | &subjects(&lost_change)));
    let mut findings: Vec<Finding> = [
        cycle::check(&evidence),
        failure::check(&evidence),
        timeout::check(&evidence),
        flapping,
        phantom_change,
        restart_loop::check(&evidence),
        late_convergence::check(&evidence),
        lost_refresh::check(&evidence),
        drift,
        collateral,
        early_restart::check(&evidence),
        stale_service::check(&evidence),
        overwritten_file::check(&evidence),
        reboot_pending::check(&evidence),
        reboot_loop::check(&evidence),
        lost_change,
        broken_rpmdb::check(&evidence),
    ]
    .into_iter()
    .flatten()
    .filter(|finding| counts(scenario, finding))
    .collect();
    sides::explain(&evidence, &mut findings);
    // Unrelated packages of one transaction come in any order, and so might the findings about them.
    findings.sort_by(|a, b| (a.check, &a.subjects).cmp(&(b.check, &b.subjects)));
    findings
}

fn subjects(findings: &[Finding]) -> HashSet<String> {
    findings.iter().flat_map(|finding| finding.subjects.iter().cloned()).collect()
}
