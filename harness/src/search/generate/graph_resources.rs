//! The host of a random graph, and the resources that it is drawn from.

use std::fmt;

use indexmap::IndexMap;
use itertools::Itertools;
use rand::seq::SliceRandom;

use super::Dice;

/// Ends inside `host`, so that more of its keys can follow.
pub const HOST: &str = r#"repos:
  base:
    web-1.0-1: { services: [web], files: { /etc/web.conf: { content: port=80, config: noreplace } } }
    web-2.0-1: { services: [web], files: { /etc/web.conf: { content: port=81, config: noreplace } } }
    tool-1.0-1: { provides: [gadget] }
    tool-1.5-1: { provides: [gadget] }
    tool-2.0-1: { provides: [gadget] }
commands:
  /usr/bin/flaky: { exits: [1, 0] }
  /usr/bin/slow: { takes: 400s }
  /usr/bin/prepare: { writes: { /srv/ready: "yes" } }
host:
  installed: [web-1.0-1]
  services:
    web: { running: true }
    alpha: { running: true, enabled: true }
    beta: { running: false }
    gamma: { running: true, starts-if: test -e /srv/ready }
  files:
    /srv/old.txt: old
    /srv/tree/a.conf: a
    /srv/tree/b.log: b
    /srv/tree/.hidden: h
    /srv/tree/sub/c.conf: c
    /srv/tree/sub/deep/d.log: d
    /srv/spool/1.tmp: "1"
    /srv/spool/keep.txt: a longer text
    /srv/spool/sub/2.tmp: "2"
    /srv/origin/a.conf: new
    /srv/origin/more/e.conf: e
"#;

pub const DEFINES: &str = r#"define pair {
  exec { "${title}-x": command => '/bin/true', refreshonly => true }
  file { "/srv/${title}": content => $title }
}
define nest { pair { "${title}-inner": } -> notify { "${title}-done": } }
define hollow {}"#;

/// A user for the catalog to change, which a scenario's `host` can't declare.
pub const SET_UP: &str = "useradd -M -u 3200 -g root cy";

pub const RUN_STEPS: [&str; 6] = [
    "systemctl stop alpha",
    "systemctl disable alpha",
    "rm -rf /srv/tree/sub /srv/d /srv/ready",
    "echo meddled > /srv/old.txt",
    "mkdir -p /srv/tree /srv/spool && touch /srv/tree/stray /srv/spool/3.tmp",
    "rm -f /srv/link /srv/joined",
];

/// Each parameter, with the chance in percent that it is set and the values that it may have.
type Options = &'static [(&'static str, u32, &'static [&'static str])];

const ATTRIBUTES: Options = &[
    ("mode", 30, &["'0640'", "'0755'", "'go-r'", "'u=rw,g=r,o='"]),
    ("owner", 15, &["'root'", "'ann'", "'0'", "'4242'"]),
    ("group", 10, &["'root'", "'crew'"]),
];
const PLAIN_FILE: Options = &[
    ("ensure", 60, &["file", "file", "present", "absent", "directory"]),
    ("content", 70, &["'one'", "'old'", "''", "'port=443'"]),
    ("replace", 10, &["false"]),
    ("force", 15, &["true"]),
    ("backup", 5, &["'.bak'"]),
    ("validate_cmd", 5, &["'/bin/true'", "'/bin/false'"]),
];
const FOLDER: Options =
    &[("ensure", 100, &["directory", "directory", "directory", "absent"]), ("force", 20, &["true"])];
const TREE: Options = &[
    ("ensure", 90, &["directory"]),
    ("recurse", 100, &["true"]),
    ("purge", 60, &["true"]),
    ("force", 50, &["true"]),
    ("recurselimit", 20, &["1", "2"]),
    ("ignore", 25, &["'*.log'", "['sub', '.*']", "'*'"]),
    ("source", 25, &["'/srv/origin'", "'file:///srv/origin'"]),
];
const COPY: Options = &[
    ("source", 100, &["'/srv/old.txt'", "'/srv/ready'", "['/srv/none', '/srv/origin/a.conf']", "'/srv/origin'"]),
    ("ensure", 40, &["file", "present", "absent"]),
    ("recurse", 30, &["true", "remote"]),
];
const LINK: Options = &[
    ("target", 100, &["'/srv/old.txt'", "'/srv/d'", "'/srv/none'"]),
    ("ensure", 60, &["link", "link", "link", "present", "absent"]),
    ("force", 30, &["true"]),
    ("replace", 10, &["false"]),
];
const SERVICE: Options =
    &[("ensure", 85, &["running", "running", "running", "stopped"]), ("enable", 40, &["true", "true", "false"])];
const OWN_COMMANDS: Options = &[
    ("restart", 15, &["'/bin/true'", "'/bin/false'"]),
    ("start", 10, &["'/usr/bin/prepare'", "'/bin/false'"]),
    ("status", 10, &["'/usr/bin/test -e /srv/ready'"]),
];
const FRAGMENT: Options = &[("target", 100, &["'/srv/joined'"]), ("order", 60, &["'05'", "20", "'9'"])];
const USER: Options = &[
    ("ensure", 80, &["present", "present", "present", "absent"]),
    ("gid", 40, &["'crew'", "3100"]),
    ("groups", 30, &["['crew']", "['root']"]),
    ("comment", 30, &["'Someone'"]),
    ("membership", 20, &["inclusive"]),
    ("home", 20, &["'/srv/home'"]),
    ("uid", 20, &["4242", "4243"]),
    ("shell", 20, &["'/bin/sh'", "'/bin/nosuch'"]),
];
const TIDY: Options = &[
    ("recurse", 100, &["true", "1"]),
    ("matches", 60, &["'*.tmp'", "['sub', '2*']"]),
    ("rmdirs", 40, &["true"]),
    ("size", 15, &["'5b'"]),
    ("age", 15, &["'0'", "'1w'"]),
];
const EXEC: Options = &[
    ("command", 100, &COMMANDS),
    ("refreshonly", 45, &["true"]),
    ("unless", 15, &["'/bin/true'", "'/bin/false'", "'/usr/bin/test -e /srv/ready'"]),
    ("onlyif", 15, &["'/bin/true'", "['/bin/true', '/bin/false']", "'/usr/bin/test -d /srv/d'", "'/usr/bin/slow'"]),
    ("creates", 10, &["'/srv/ready'", "'/srv/link'", "['/srv/none', '/srv/d']"]),
    ("returns", 6, &["[0, 1]", "1"]),
    ("tries", 8, &["2"]),
    ("timeout", 8, &["0", "600", "60"]),
    ("refresh", 6, &["'/bin/false'", "'/usr/bin/prepare'"]),
    ("provider", 5, &["shell"]),
    ("cwd", 5, &["'/srv/d'", "'/srv'"]),
];
const COMMANDS: [&str; 14] = [
    "'/bin/true'",
    "'/bin/true'",
    "'/bin/true'",
    "'/bin/true'",
    "'/bin/true'",
    "'/bin/true'",
    "'/bin/false'",
    "'/usr/bin/flaky'",
    "'/usr/bin/slow'",
    "'/usr/bin/prepare'",
    "'/usr/bin/prepare'",
    "['/usr/bin/touch', '/srv/touched']",
    "'/bin/mkdir -p /srv/d && /usr/bin/touch /srv/d/made'",
    "'/usr/bin/systemctl stop alpha'",
];

/// Resources that a catalog can hold only once: the type, the title and its options.
const SINGLES: [(&str, &str, &[Options]); 33] = [
    ("file", "/srv/old.txt", &[PLAIN_FILE, ATTRIBUTES]),
    ("file", "/srv/new.txt", &[PLAIN_FILE, ATTRIBUTES]),
    ("file", "/etc/web.conf", &[PLAIN_FILE]),
    ("file", "/srv/d", &[FOLDER, ATTRIBUTES]),
    ("file", "/srv/d/e", &[FOLDER]),
    ("file", "/srv/d/e/f.conf", &[PLAIN_FILE]),
    ("file", "/srv/tree", &[TREE, ATTRIBUTES]),
    ("file", "/srv/tree/sub", &[FOLDER]),
    ("file", "/srv/tree/a.conf", &[PLAIN_FILE]),
    ("file", "/srv/spool/sub", &[PLAIN_FILE]),
    ("file", "/srv/copy", &[COPY]),
    ("file", "/srv/link", &[LINK]),
    ("file", "/srv/origin/more", &[LINK]),
    ("tidy", "/srv/spool", &[TIDY]),
    ("tidy", "/srv/tree/sub", &[TIDY]),
    ("file", "/srv/spool", &[TREE]),
    ("service", "web", &[SERVICE]),
    ("service", "alpha", &[SERVICE, OWN_COMMANDS]),
    ("service", "beta", &[SERVICE]),
    ("service", "gamma", &[SERVICE]),
    ("service", "missing", &[SERVICE]),
    ("user", "ann", &[USER]),
    ("user", "bob", &[USER]),
    ("user", "cy", &[USER]),
    ("group", "crew", &[&[("gid", 60, &["3100"]), ("ensure", 50, &["present", "present", "absent"])]]),
    ("resources", "user", &[&[("purge", 90, &["true"]), ("unless_uid", 100, &["[65534]"])]]),
    ("package", "web", &[&[("ensure", 100, &["installed", "latest", "absent", "'2.0'"])]]),
    (
        "package",
        "tool",
        &[&[("ensure", 80, &["latest", "'>=1.0 <2.0'", "'1.0-1'", "'9'"]), ("name", 20, &["'gadget'"])]],
    ),
    ("yumrepo", "extra", &[&[("baseurl", 100, &["'file:///repos/base'"]), ("enabled", 100, &["0", "false"])]]),
    ("concat", "/srv/joined", &[&[("ensure_newline", 50, &["true"]), ("ensure", 10, &["absent"])], ATTRIBUTES]),
    ("concat::fragment", "part", &[FRAGMENT, &[("content", 100, &["'text'"])]]),
    ("concat::fragment", "copied", &[FRAGMENT, &[("source", 100, &["'/srv/old.txt'", "'/srv/ready'"])]]),
    ("reboot", "now", &[&[("apply", 50, &["finished"])]]),
];

pub struct Declaration {
    kind: &'static str,
    title: String,
    parameters: IndexMap<&'static str, String>,
}

impl Declaration {
    pub fn reference(&self) -> String {
        crate::catalog::puppet::names::reference(self.kind, &format!("'{}'", self.title))
    }

    /// Tells whether it set the parameter, which it does only once.
    pub fn set(&mut self, name: &'static str, value: Option<impl ToString>) -> bool {
        let Some(value) = value.filter(|_| !self.parameters.contains_key(name)) else { return false };
        self.parameters.insert(name, value.to_string());
        true
    }
}

impl fmt::Display for Declaration {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let parameters = self.parameters.iter().map(|(name, value)| format!("{name} => {value}")).join(", ");
        write!(f, "{} {{ '{}': {parameters} }}", self.kind, self.title)
    }
}

/// Deals resources, never the same one twice.
pub struct Deck {
    singles: Vec<(&'static str, &'static str, &'static [Options])>,
    /// How much of this catalog, in percent, comes from `singles`.
    share_of_singles: u32,
    dealt: usize,
}

impl Deck {
    pub fn shuffled(dice: &mut Dice) -> Self {
        let mut singles = SINGLES.to_vec();
        // Neighbours in the list act on one another, so half of the catalogs keep them together.
        if dice.percent(50) {
            singles.shuffle(&mut dice.0);
        } else {
            singles.rotate_left(dice.between(0, SINGLES.len() - 1));
        }
        Self { singles, share_of_singles: dice.pick(&[15, 50, 80]), dealt: 0 }
    }

    pub fn draw(&mut self, dice: &mut Dice) -> Declaration {
        self.dealt += 1;
        let single = if dice.percent(self.share_of_singles) { self.singles.pop() } else { None };
        let (kind, title, options) =
            single.map(|(kind, title, options)| (kind, title.into(), options)).unwrap_or_else(|| {
                let kind = dice.maybe(35, &["pair", "pair", "nest", "hollow", "notify", "anchor"]).unwrap_or("exec");
                (kind, format!("{}{}", &kind[..1], self.dealt), if kind == "exec" { &[EXEC] } else { &[] })
            });
        let mut declaration = Declaration { kind, title, parameters: IndexMap::new() };
        for (name, chance, values) in options.iter().copied().flatten() {
            declaration.set(name, dice.maybe(*chance, values));
        }
        declaration
    }
}
