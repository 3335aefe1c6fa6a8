//! `service`, through `systemctl`.

use super::call::Entry;
use super::{Minion, Outcome};
use crate::agent::machine::{Attempt, Machine, caught, fail};
use crate::catalog::salt::State;
use crate::host::Output;

/// How `systemctl status` ends for a unit that doesn't exist.
const NO_SUCH_UNIT: i32 = 4;
const UNIT_KINDS: [&str; 9] = ["service", "socket", "device", "mount", "automount", "swap", "target", "path", "timer"];

struct Unit<'a, 'h> {
    name: String,
    machine: &'a mut Machine<'h>,
    is_test: bool,
}

pub fn call(state: &State, entry: Entry, minion: &mut Minion) -> Attempt<Outcome> {
    let has_kind = state.name.rsplit_once('.').is_some_and(|(_, kind)| UNIT_KINDS.contains(&kind));
    let name = if has_kind { state.name.clone() } else { format!("{}.service", state.name) };
    let mut unit = Unit { name, machine: minion.machine, is_test: minion.is_test };
    let outcome = match (&*state.function, entry) {
        (_, Entry::Watch) => unit.react(state),
        ("running" | "dead", _) if minion.is_offline => Ok(Outcome::unchanged()),
        _ if minion.is_offline => {
            fail(format!("Cannot run in offline mode. Failed to get information on unit '{}'", state.name))
        }
        (function, _) if !unit.is_available()? => match (function, unit.is_test) {
            ("disabled", _) | ("dead", false) => Ok(Outcome::unchanged()),
            (_, true) => Ok(Outcome::predicted(false)),
            (_, false) => fail(format!("The named service {} is not available", state.name)),
        },
        (function @ ("running" | "dead"), _) => unit.keep(function == "running", state.flag("enable")),
        (function, _) => unit.keep_enabled(function == "enabled"),
    }?;
    if let Some(delay) = state.text("init_delay").filter(|_| outcome.has_changes) {
        minion.sleep(delay)?;
    }
    Ok(outcome)
}

impl Unit<'_, '_> {
    fn ask(&mut self, verb: &str) -> Attempt<Output> {
        self.machine.ask(&["systemctl", verb, &self.name])
    }

    fn tell(&mut self, verb: &str) -> Attempt {
        let output = self.ask(verb)?;
        if output.succeeded() { Ok(()) } else { fail(output.stderr.trim()) }
    }

    /// Has systemd read its files again if they changed.
    fn is_available(&mut self) -> Attempt<bool> {
        let mut status = self.ask("status")?;
        let is_new =
            status.exit_code == NO_SUCH_UNIT && self.machine.exists(&format!("/etc/systemd/system/{}", self.name))?;
        if is_new || (status.stdout + &status.stderr).contains("'systemctl daemon-reload'") {
            self.machine.call(&["systemctl", "--system", "daemon-reload"])?;
            status.exit_code = self.ask("status")?.exit_code;
        }
        Ok(status.exit_code < NO_SUCH_UNIT)
    }

    fn is_running(&mut self) -> Attempt<bool> {
        Ok(self.ask("is-active")?.succeeded())
    }

    fn is_enabled(&mut self) -> Attempt<bool> {
        Ok(self.ask("is-enabled")?.succeeded())
    }

    fn keep(&mut self, running: bool, enabled: Option<bool>) -> Attempt<Outcome> {
        let is_off = self.is_running()? != running;
        if is_off && self.is_test {
            return Ok(Outcome::predicted(false));
        }
        if is_off {
            self.tell(if running { "start" } else { "stop" })?;
        }
        let at_boot = enabled.map(|enabled| self.keep_enabled(enabled)).transpose()?.unwrap_or_else(Outcome::unchanged);
        Ok(Outcome { has_changes: is_off || at_boot.has_changes, ..at_boot })
    }

    fn keep_enabled(&mut self, enabled: bool) -> Attempt<Outcome> {
        if self.is_enabled()? == enabled {
            return Ok(Outcome::unchanged());
        }
        if self.is_test {
            return Ok(Outcome::predicted(false));
        }
        Ok(match caught(self.tell(if enabled { "enable" } else { "disable" }))? {
            Ok(()) => Outcome { has_changes: self.is_enabled()? == enabled, ..Outcome::unchanged() },
            Err(why) => Outcome::failure(why),
        })
    }

    fn react(&mut self, state: &State) -> Attempt<Outcome> {
        self.is_available()?;
        let verb = match (&*state.function, self.is_running()?) {
            ("dead", false) => return Ok(Outcome::unchanged()),
            ("dead", true) => "stop",
            ("running", false) => "start",
            ("running", true) if state.is_on("reload") => "reload",
            ("running", true) => "restart",
            (function, _) => return fail(format!("Unable to trigger watch for service.{function}")),
        };
        if self.is_test {
            return Ok(Outcome::predicted(false));
        }
        self.tell(verb).map(|()| Outcome::changed())
    }
}
