//! `service`, through systemd.

use crate::agent::machine::{Attempt, Machine, expect_success};
use crate::agent::puppet::evaluation::Evaluation;
use crate::catalog::puppet::types::{Enable, Service};
use crate::host::{Command, Output};

pub fn sync(service: &Service, evaluation: &mut Evaluation) -> Attempt {
    let state = |running| if running { "running" } else { "stopped" };
    evaluation.manages("ensure", service.running.map(state));
    evaluation.manages("enable", service.enable);
    if let Some(wanted) = service.running
        && is_running(service, evaluation.machine)? != wanted
    {
        evaluation.drops_refreshes = wanted;
        // `enable` then follows without a change of its own.
        return evaluation.change("ensure", state(!wanted), |machine| {
            if wanted { start(service, machine) } else { act(service, "stop", &service.stop, machine) }?;
            enable_out_of_sync(service, machine)?.map_or(Ok(()), |_| set_enable(service, machine))
        });
    }
    match enable_out_of_sync(service, evaluation.machine)? {
        Some(current) => evaluation.change("enable", &current.to_string(), |machine| set_enable(service, machine)),
        None => Ok(()),
    }
}

pub fn refresh(service: &Service, machine: &mut Machine) -> Attempt {
    if !is_running(service, machine)? {
        return Ok(());
    }
    reload_units_if_needed(service, machine)?;
    act(service, "restart", &service.restart, machine)
}

fn is_running(service: &Service, machine: &mut Machine) -> Attempt<bool> {
    Ok(run(service, "is-active", &service.status, machine)?.succeeded())
}

fn start(service: &Service, machine: &mut Machine) -> Attempt {
    reload_units_if_needed(service, machine)?;
    if service.start.is_none() {
        act(service, "unmask", &None, machine)?;
    }
    act(service, "start", &service.start, machine)
}

fn reload_units_if_needed(service: &Service, machine: &mut Machine) -> Attempt {
    let answer = machine.ask(&["systemctl", "show", "--property=NeedDaemonReload", "--", &service.name])?;
    if answer.stdout.trim_end().ends_with("=yes") {
        machine.ask(&["systemctl", "daemon-reload"])?;
    }
    Ok(())
}

/// The unit's present setting, if it is not the wanted one.
fn enable_out_of_sync(service: &Service, machine: &mut Machine) -> Attempt<Option<Enable>> {
    let Some(wanted) = service.enable else { return Ok(None) };
    let answer = run(service, "is-enabled", &None, machine)?;
    let current = match (answer.stdout.trim_end(), wanted) {
        ("indirect", _) | ("static", Enable::True | Enable::False) | ("masked", Enable::Mask) => wanted,
        _ if answer.succeeded() => Enable::True,
        _ => Enable::False,
    };
    Ok((current != wanted).then_some(current))
}

fn set_enable(service: &Service, machine: &mut Machine) -> Attempt {
    let verbs: &[&str] = match service.enable {
        Some(Enable::True) => &["unmask", "enable"],
        Some(Enable::Mask) if run(service, "cat", &None, machine)?.succeeded() => &["disable", "mask"],
        Some(Enable::Mask) => &["mask"],
        Some(Enable::False) | None => &["disable"],
    };
    verbs.iter().try_for_each(|verb| act(service, verb, &None, machine))
}

fn act(service: &Service, verb: &str, own_command: &Option<String>, machine: &mut Machine) -> Attempt {
    let shown = own_command.clone().unwrap_or_else(|| format!("systemctl {verb} {}", service.name));
    expect_success(run(service, verb, own_command, machine)?, &shown).map(drop)
}

fn run(service: &Service, verb: &str, own_command: &Option<String>, machine: &mut Machine) -> Attempt<Output> {
    match own_command {
        Some(command) => machine.run(&Command::shell(command)),
        None => machine.ask(&["systemctl", verb, "--", &service.name]),
    }
}
