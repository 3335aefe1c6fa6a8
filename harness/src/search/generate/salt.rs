//! Random Salt states over a random package set: every kind of requisite, between packages, files, services and commands.

use itertools::Itertools;
use rand::seq::SliceRandom;
use serde_json::{Value, json};

use super::Dice;
use super::packages::Draft;
use crate::scenario::Manager;

const UNIT: &str = "web";
const FORWARD: [&str; 14] = [
    "require",
    "require",
    "require",
    "watch",
    "watch",
    "watch",
    "onchanges",
    "onchanges",
    "onfail",
    "listen",
    "require_any",
    "watch_any",
    "onchanges_any",
    "onfail_all",
];
/// These run the state that has them before the one that they name.
const BACKWARD: [&str; 7] = ["require_in", "watch_in", "watch_in", "onchanges_in", "onfail_in", "listen_in", "prereq"];

struct State {
    function: String,
    arguments: Vec<(&'static str, Value)>,
}

pub fn salt(seed: u64, manager: Manager) -> String {
    let dice = &mut Dice::new(seed);
    let mut draft = Draft::new(manager, dice);
    let installed = (0..20).find_map(|_| draft.installed(true, dice)).unwrap_or_default();
    draft.host.insert("installed".into(), installed.iter().map(|package| package.nevra.to_string()).collect());
    draft.host.insert("services".into(), json!({ UNIT: { "running": dice.percent(60), "enabled": dice.percent(50) } }));
    draft.host.insert("files".into(), json!({ "/srv/a": "one\n" }));

    let mut states = (0..dice.between(1, 3)).map(|_| package(&draft, dice)).collect_vec();
    states.extend((0..dice.between(2, 6)).map(|_| other(dice)));
    states.iter_mut().for_each(|state| steer(state, dice));
    states.shuffle(&mut dice.0);
    link(&mut states, dice);
    let mut numbered = states.iter().enumerate().collect_vec();
    numbered.shuffle(&mut dice.0);
    for (number, State { function, arguments }) in numbered {
        draft.manifest.push(format!("s{number}:"));
        draft.manifest.push(format!("  {function}:{}", if arguments.is_empty() { " []" } else { "" }));
        draft.manifest.extend(arguments.iter().map(|(key, value)| format!("    - {key}: {value}")));
    }
    let first = if dice.percent(20) { json!({ "apply": { "noop": true } }) } else { json!("apply") };
    draft.steps = vec![first, json!("apply")];
    format!("about: Random Salt states {seed}.\n{}", draft.yaml("salt"))
}

fn state<const N: usize>(function: &str, arguments: [(&'static str, Value); N]) -> State {
    State { function: function.into(), arguments: arguments.into_iter().filter(|(_, it)| !it.is_null()).collect() }
}

fn package(draft: &Draft, dice: &mut Dice) -> State {
    let (name, versions) = dice.pick(&draft.names);
    let (pin, other) = (dice.pick(&versions), draft.other_name(name, dice));
    let loose = dice.pick(&["1.0", ">=1.9", "<2.0", "latest", "1.0*"]);
    let (function, key, value) = match dice.between(0, 11) {
        0..=2 => ("pkg.installed", "version", json!(pin)),
        3 => ("pkg.installed", "version", json!(loose)),
        4 => ("pkg.installed", "refresh", json!(dice.maybe(50, &[false]))),
        5 => ("pkg.installed", "pkgs", json!([other, { name: pin }])),
        6 | 7 => ("pkg.latest", "refresh", Value::Null),
        8 => ("pkg.latest", "pkgs", json!([name, other])),
        9 | 10 => (dice.pick(&["pkg.removed", "pkg.purged"]), "pkgs", json!(dice.maybe(30, &[[name, other]]))),
        _ => return state("pkg.uptodate", []),
    };
    state(function, [("name", json!(name)), (key, value), ("aggregate", json!(dice.maybe(15, &[true])))])
}

fn other(dice: &mut Dice) -> State {
    let (path, word) = (dice.pick(&["/srv/a", "/srv/b", "/srv/d/c"]), dice.pick(&["one", "two"]));
    let (name, folders) = (("name", json!(path)), ("makedirs", json!(dice.maybe(60, &[true]))));
    let mode = ("mode", json!(dice.maybe(30, &["0600", "0750"])));
    let (unit, enable) = (("name", json!(UNIT)), ("enable", json!(dice.maybe(40, &[true, true, false]))));
    let command = ("name", json!(dice.pick(&["touch /srv/b", "rm -f /srv/a", "exit 0", "exit 3"])));
    match dice.between(0, 15) {
        0..=2 => state("file.managed", [name, ("contents", json!(dice.maybe(85, &[word]))), folders, mode]),
        3 => match dice.between(0, 3) {
            0 => state("file.absent", [name]),
            1 => state("file.directory", [("name", json!("/srv/d")), mode]),
            2 => state("file.symlink", [("name", json!("/srv/l")), ("target", json!(path))]),
            _ => state("file.append", [name, ("text", json!(word)), folders]),
        },
        4..=6 => state("service.running", [unit, enable]),
        7 => state(dice.pick(&["service.dead", "service.dead", "service.enabled", "service.disabled"]), [unit]),
        8..=10 => state(dice.pick(&["cmd.run", "cmd.run", "cmd.wait"]), [command]),
        11 => state(dice.pick(&["test.fail_without_changes", "test.fail_with_changes"]), []),
        _ => state(dice.pick(&["test.succeed_with_changes", "test.succeed_without_changes"]), []),
    }
}

fn steer(state: &mut State, dice: &mut Dice) {
    let guard = format!("test -e {}", dice.pick(&["/srv/a", "/srv/b"]));
    let choices = [
        (8, "onlyif", json!(guard)),
        (8, "unless", json!(guard)),
        (4, "creates", json!("/srv/b")),
        (3, "check_cmd", json!(if state.function.starts_with("file") { None } else { Some([&guard]) })),
        (8, "failhard", json!(true)),
        (12, "order", dice.pick(&[json!(1), json!(1), json!("first"), json!("last"), json!(-1)])),
    ];
    let chosen = choices.into_iter().filter(|(chance, _, value)| dice.percent(*chance) && !value.is_null());
    state.arguments.extend(chosen.map(|(_, key, value)| (key, value)));
}

/// Most requisites agree with the order of `states`; a few close a loop.
fn link(states: &mut [State], dice: &mut Dice) {
    for [early, late] in (0..states.len()).array_combinations() {
        let (owner, target, kind) = match dice.between(0, 99) {
            0..=17 => (late, early, dice.pick(&FORWARD)),
            18..=27 => (early, late, dice.pick(&BACKWARD)),
            28..=30 => (early, late, "prereq"),
            31 => (late, early, "prereq_in"),
            32 => (early, late, "require"),
            _ => continue,
        };
        let (module, _) = states[target].function.split_once('.').unwrap_or_default();
        let is_bare = kind != "listen_in" && dice.percent(20);
        let item = if is_bare { json!(format!("s{target}")) } else { json!({ module: format!("s{target}") }) };
        match states[owner].arguments.iter_mut().find(|(key, _)| *key == kind) {
            Some((_, Value::Array(items))) => items.push(item),
            _ => states[owner].arguments.push((kind, json!([item]))),
        }
    }
}
