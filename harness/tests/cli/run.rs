//! `pkgdrill run`: finding scenarios, targets, output and exit codes.

use predicates::str::contains;
use rstest::rstest;

use crate::project::Project;

#[rstest]
#[case::no_folder("run", "no scenario found")]
#[case::empty_folder("run .", "no scenario found")]
#[case::shard_out_of_range("run --shard 3/2", "I is from 1 to N")]
#[case::fake_in_the_simulator("run --fake agent", "add --on real")]
fn bad_usage_exits_2(#[case] arguments: &str, #[case] message: &str) {
    Project::new().pkgdrill(arguments).code(2).stderr(contains(message));
}
