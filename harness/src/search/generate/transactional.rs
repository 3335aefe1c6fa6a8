//! Random timelines on a transactional host: transactions, writes on both sides, rollbacks and reboots.

use itertools::Itertools;
use serde_json::{Value, json};

use super::Dice;

const PACKAGES: [&str; 4] = ["ant", "bee", "crab", "web"];
/// One or two for each zone.
const PATHS: [&str; 8] =
    ["/etc/a", "/etc/web.conf", "/usr/share/a", "/usr/share/ant", "/opt/a", "/var/log/a", "/var/lib/a", "/tmp/a"];

const REPOS: &str = "\
repos:
  base:
    ant-1-1: { files: { /usr/share/ant: one } }
    ant-2-1: { requires: [bee], files: { /usr/share/ant: two } }
    bee-1-1: { files: { /var/lib/bee: one, /opt/bee: one } }
    crab-1-1: { scripts: { post: test -e /etc/a } }
    web-1-1: { services: [web], files: { /etc/web.conf: { content: one, config: noreplace } } }
    web-2-1:
      services: [web]
      files: { /etc/web.conf: { content: two, config: noreplace } }
      scripts: { post: systemctl try-restart web }
";

pub fn transactional(seed: u64) -> String {
    let dice = &mut Dice::new(seed);
    let mut host = json!({
        "transactional": dice.pick(&[4, 6]),
        "installed": dice.pick(&[&["web-1-1"][..], &["web-1-1", "ant-1-1"]]),
        "services": { "web": { "running": dice.percent(70), "enabled": dice.percent(70) } },
    });
    if dice.percent(15) {
        host["health-check"] = format!("test ! -e {}", dice.pick(&["/usr/share/a", "/etc/a"])).into();
    }
    let catalog = json!({ "puppet": manifest(dice) });
    let mut steps = (0..dice.between(3, 6)).map(|number| step(dice, number)).collect_vec();
    steps.extend(dice.percent(70).then(|| json!("reboot")));
    let steps = steps.iter().map(|step| format!("  - {step}\n")).join("");
    format!("about: Random transactions {seed}.\n{REPOS}host: {host}\ncatalog: {catalog}\nsteps:\n{steps}")
}

fn manifest(dice: &mut Dice) -> String {
    let (package, ensure) = (dice.pick(&PACKAGES), dice.pick(&["installed", "latest", "absent"]));
    let (path, enable) = (dice.pick(&PATHS), dice.percent(70));
    let service = format!("~> service {{ 'web': ensure => running, enable => {enable} }}\n");
    format!("package {{ '{package}': ensure => {ensure} }}\nfile {{ '{path}': content => 'managed' }}\n")
        + if dice.percent(50) { &service } else { "" }
}

fn step(dice: &mut Dice, number: usize) -> Value {
    let options = ["-n"].into_iter().chain(dice.maybe(60, &["-c"])).chain(dice.maybe(50, &["-d"])).join(" ");
    let afterwards = dice.maybe(20, &["reboot ", "apply "]).unwrap_or_default();
    let tool = format!("transactional-update {options} {afterwards}");
    let command = match dice.between(0, 11) {
        0 => return json!("reboot"),
        1 | 2 => return json!({ "apply": { "transaction": dice.pick(&["inside", "inside", "outside"]) } }),
        3 | 4 => format!("{tool}pkg {} {}", dice.pick(&["in", "in", "rm", "up"]), dice.pick(&PACKAGES)),
        5 => format!("{tool}up"),
        6..=8 => format!("{tool}run sh -c '{}{}'", change(dice, number), dice.maybe(20, &["; exit 7"]).unwrap_or("")),
        9 | 10 => change(dice, number),
        _ => format!("transactional-update {}", dice.pick(&["apply", "rollback", "rollback 1", "rollback 2"])),
    };
    json!({ "run": command })
}

fn change(dice: &mut Dice, number: usize) -> String {
    let path = if dice.percent(40) { dice.pick(&PATHS[..2]) } else { dice.pick(&PATHS) };
    match dice.between(0, 6) {
        0 => format!("rm {path}"),
        1 => format!("touch {path}"),
        2 => format!("systemctl {} web", dice.pick(&["enable", "disable", "restart"])),
        _ => format!("echo {number} > {path}"),
    }
}
