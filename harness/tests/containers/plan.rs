//! What `pkgdrill plan` prints, run by the real managers.

use std::fs;

use serde_json::json;

use crate::site::{Site, printed};

tests![the_printed_transaction_leaves_puppet_nothing_to_do];

fn the_printed_transaction_leaves_puppet_nothing_to_do() {
    let manifest = "
        package { 'app': ensure => installed }
        package { 'lib': ensure => '1.0-1' }
        package { 'web': ensure => latest }
        package { 'keep': ensure => installed }
        package { 'tool': ensure => '1.0-1' }
        package { 'old': ensure => absent }";
    for manager in ["dnf", "dnf5", "zypper"] {
        let mut scenario = json!({
            "repos": { "base": {
                "app-1.0-1": { "requires": ["lib = 1.0"], "conflicts": ["old"] },
                "app-2.0-1": { "requires": ["lib = 2.0"] },
                "lib-1.0-1": {}, "lib-2.0-1": {}, "web-1.0-1": {}, "web-2.0-1": {},
                "tool-1.0-1": {}, "tool-2.0-1": {}, "keep-1.0-1": {}, "old-1.0-1": {},
            } },
            "host": { "manager": manager, "installed": ["web-1.0-1", "tool-2.0-1", "keep-1.0-1", "old-1.0-1"] },
            "catalog": { "puppet": manifest },
        });
        let site = Site::new(&scenario.to_string());
        let script = printed(&site.pkgdrill("plan case.yaml").success());
        let done =
            json!({ "installed": ["app-1.0-1", "lib-1.0-1", "web-2.0-1", "tool-1.0-1", "keep"], "absent": ["old"] });
        scenario["steps"] = json!([{ "run": script }, { "expect": done }, "apply"]);
        let names = ["app", "lib", "web", "keep", "tool", "old"];
        let quiet: serde_json::Map<_, _> =
            names.iter().map(|it| (format!("Package[{it}]"), json!("unchanged"))).collect();
        scenario["expect"] = json!({ "resources": quiet });
        fs::write(site.folder().join("case.yaml"), scenario.to_string()).unwrap();
        site.pkgdrill("run case.yaml --on real").success();
    }
}
