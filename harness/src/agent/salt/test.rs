//! `test`: states that only have an outcome.

use super::Outcome;
use super::call::Entry;
use crate::catalog::salt::State;

pub fn call(state: &State, entry: Entry, is_test: bool) -> Outcome {
    let configured = |key| state.flag(key).unwrap_or(true);
    let (succeeds, has_changes) = match &*state.function {
        _ if entry == Entry::Watch => (configured("result"), configured("changes")),
        "configurable_test_state" => (configured("result") || is_test, configured("changes")),
        "show_notification" => (state.has("text"), false),
        function => (!function.starts_with("fail"), function.ends_with("with_changes")),
    };
    let is_prediction = is_test && has_changes && entry == Entry::Function;
    let comment = state.text("comment").unwrap_or_else(|| "Failure!".into());
    Outcome { result: (!is_prediction).then_some(succeeds), has_changes, comment, ..Outcome::default() }
}
