//! `--format junit`: a suite for each target.

use indexmap::IndexMap;
use quick_junit::{NonSuccessKind, Report, TestCase, TestCaseStatus, TestSuite};

use super::text::one_line;
use super::{Entry, Standing};

pub fn document(entries: &[Entry]) -> String {
    let mut suites: IndexMap<&str, TestSuite> = IndexMap::new();
    for entry in entries {
        suites
            .entry(&entry.target)
            .or_insert_with(|| TestSuite::new(one_line(&entry.target)))
            .add_test_case(case(entry));
    }
    let mut report = Report::new("pkgdrill");
    report.add_test_suites(suites.into_values());
    report.to_string().expect("XML is written to memory")
}

fn case(entry: &Entry) -> TestCase {
    let mut status = match entry.standing {
        Standing::Passed => TestCaseStatus::success(),
        Standing::Skipped => TestCaseStatus::skipped(),
        Standing::Failed => TestCaseStatus::non_success(NonSuccessKind::Failure),
        Standing::Broken => TestCaseStatus::non_success(NonSuccessKind::Error),
    };
    status.set_message(entry.reason.lines().next().unwrap_or_default()).set_description(&entry.body);
    let mut case = TestCase::new(one_line(&entry.scenario), status);
    case.set_classname(one_line(&entry.target)).set_time(entry.took);
    if entry.standing == Standing::Passed && !entry.body.is_empty() {
        case.set_system_out(&entry.body);
    }
    case
}
