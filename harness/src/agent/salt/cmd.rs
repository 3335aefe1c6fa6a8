//! `cmd`, and `module` for the functions that reboot, reload or start a transaction.

use std::time::Duration;

use itertools::Itertools;
use serde_json::Value;

use super::call::Entry;
use super::{Minion, Outcome};
use crate::agent::machine::{Attempt, expect_success, fail};
use crate::catalog::salt::{State, text_of};
use crate::host::{Command, Ending, Output, Role};

const TRANSACTIONAL_UPDATE: &str = "transactional-update --non-interactive --drop-if-no-change --no-selfupdate";

fn waits(state: &State, entry: Entry) -> bool {
    state.function != "run" && entry == Entry::Function
}

pub fn call(state: &State, entry: Entry, minion: &mut Minion) -> Attempt<Outcome> {
    if waits(state, entry) {
        return Ok(Outcome::unchanged());
    }
    if minion.is_test {
        return Ok(Outcome::predicted(true));
    }
    let output = shell(state, &state.name, Role::Exec { shown: state.name.clone() }, minion)?;
    let comment = match output.ending {
        Ending::TimedOut if state.is_on("ignore_timeout") => return Ok(Outcome::changed()),
        Ending::TimedOut => "Timed out".to_owned(),
        _ if output.succeeded() => return Ok(Outcome::changed()),
        _ => format!("Command \"{}\" returned {}\n{}{}", state.name, output.exit_code, output.stdout, output.stderr),
    };
    Ok(Outcome { has_changes: true, ..Outcome::failure(comment) })
}

/// Runs a state's command or one of its guards.
pub fn shell(state: &State, line: &str, role: Role, minion: &mut Minion) -> Attempt<Output> {
    let cwd = state.text("cwd");
    if let Some(cwd) = &cwd
        && !minion.machine.exists(cwd)?
    {
        let message = format!("Desired working directory \"{cwd}\" is not available");
        minion.machine.fail_unless_assumed(message, "its `cwd` is taken to exist")?;
    }
    let seconds = state.get("timeout").as_f64().filter(|seconds| *seconds > 0.0);
    let variables = state.list("env").iter().filter_map(Value::as_object).flatten();
    let mut output = minion.machine.run(&Command {
        role,
        timeout: seconds.and_then(|seconds| Duration::try_from_secs_f64(seconds).ok()),
        cwd: cwd.or_else(|| Some("/root".into())),
        environment: variables.map(|(name, value)| (name.clone(), text_of(value).unwrap_or_default())).collect(),
        ..Command::shell(line)
    })?;
    if state.texts("success_retcodes").contains(&output.exit_code.to_string()) {
        output.exit_code = 0;
    }
    Ok(output)
}

pub fn call_module(state: &State, entry: Entry, minion: &mut Minion) -> Attempt<Outcome> {
    if waits(state, entry) {
        return Ok(Outcome::unchanged());
    }
    let keys: Vec<&str> = state.own_arguments().map(|(key, _)| key).collect();
    // In the older form the state's name is the function, and the keys are its arguments.
    let is_older_form = keys.is_empty() || keys.iter().any(|key| !key.contains('.'));
    let functions = if is_older_form { vec![state.name.as_str()] } else { keys };
    if let Some(malformed) = functions.iter().find(|function| !function.contains('.')) {
        return fail(format!("Module function {malformed} is not available"));
    }
    if minion.is_test {
        return Ok(Outcome::predicted(false));
    }
    for function in functions {
        // The arguments by place, or by the one name that these functions have for them.
        let given = if is_older_form { state.list("pkg") } else { state.list(function) };
        let operands = given.iter().filter_map(|it| text_of(it).or_else(|| text_of(&it["pkg"]))).join(" ");
        let line = match function.split_once('.').unwrap_or_default() {
            ("system", "reboot") => "shutdown -r now".to_owned(),
            ("service", "systemctl_reload") => "systemctl --system daemon-reload".to_owned(),
            ("transactional_update", verb @ ("reboot" | "up" | "dup")) => format!("{TRANSACTIONAL_UPDATE} {verb}"),
            ("transactional_update", verb @ ("pkg_install" | "pkg_remove" | "pkg_update")) => {
                format!("{TRANSACTIONAL_UPDATE} {} {operands}", verb.replace('_', " "))
            }
            _ => {
                minion.machine.assume(format!("`{function}` succeeds and does nothing"));
                continue;
            }
        };
        let output = minion.machine.run(&Command::words(line.split_whitespace()))?;
        if function != "system.reboot" {
            expect_success(output, &line)?;
        }
    }
    Ok(Outcome::changed())
}
