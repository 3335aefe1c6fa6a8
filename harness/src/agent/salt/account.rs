//! `user.present` and `group.present`, as far as files need their owners to exist.

use super::{Minion, Outcome};
use crate::agent::machine::{Attempt, Machine};
use crate::catalog::salt::State;

pub fn call(state: &State, minion: &mut Minion) -> Attempt<Outcome> {
    let is_user = state.module == "user";
    if name_in(if is_user { "passwd" } else { "group" }, &state.name, minion.machine)?.is_some() {
        return Ok(Outcome::unchanged());
    }
    if minion.is_test {
        return Ok(Outcome::predicted(false));
    }
    let mut words = vec![if is_user { "useradd" } else { "groupadd" }];
    words.extend(is_user.then_some(if state.flag("createhome") == Some(false) { "-M" } else { "-m" }));
    words.extend(state.is_on("system").then_some("-r"));
    words.push(&state.name);
    minion.machine.call(&words).map(|_| Outcome::changed())
}

/// The name that goes with a name or a number.
pub fn name_in(database: &str, key: &str, machine: &mut Machine) -> Attempt<Option<String>> {
    let output = machine.ask(&["getent", database, key])?;
    Ok(output.stdout.split_once(':').map(|(name, _)| name.to_owned()))
}
