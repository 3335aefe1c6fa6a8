//! `pkgdrill compare` between two versions of a manager.

use std::process::Command;

use assert_cmd::assert::OutputAssertExt;

use crate::site::{Site, printed};

tests![compare_shows_why_latest_stops_upgrading_on_dnf5];

const LATEST: &str = "
repos: { base: { app-1.0-1: {}, app-2.0-1: {} } }
host: { installed: [app-1.0-1] }
catalog: { puppet: \"package { 'app': ensure => latest }\" }
steps: [apply]
";

fn compare_shows_why_latest_stops_upgrading_on_dnf5() {
    // Built with the user's cache, whose lock keeps other tests from building it too.
    Command::new(env!("CARGO_BIN_EXE_pkgdrill")).args(["images", "build", "dnf5"]).assert().success();

    let shown = printed(&Site::new(LATEST).pkgdrill("compare case.yaml --on dnf4 --on dnf5").code(1));

    let (old, new) = shown.split_once("dnf -y check-update").expect(&shown);
    assert!(old.contains("unchanged Package[app]") && old.contains("-y upgrade app"), "{shown}");
    assert!(new.contains("Upgrades") && new.contains("app.noarch") && !new.contains("upgrade app"), "{shown}");
}
