//! `pkgdrill capture` on a container with real dnf and Puppet.

use std::fs;

use predicates::str::contains;

use crate::site::{DNF4, Site, docker, printed};

tests![a_flap_is_reproduced_from_a_capture_without_secrets];

/// A plain container of `dnf4`, removed on drop.
struct Host(String);

impl Host {
    fn shell(&self, script: &str) -> String {
        docker(&format!("exec {} sh -c {}", self.0, shlex::try_quote(script).unwrap()))
    }
}

impl Drop for Host {
    fn drop(&mut self) {
        docker(&format!("rm --force {}", self.0));
    }
}

fn a_flap_is_reproduced_from_a_capture_without_secrets() {
    let site = Site::new("");
    let host = Host(docker(&format!("run --detach --rm --network none --hostname s3cr3t-node {} sleep 900", *DNF4)));
    host.shell(include_str!("flapping_host.sh"));
    let apply = || host.shell("puppet apply --catalog_cache_terminus json /root/site.pp >&2; rpm -q app");
    assert_eq!([apply(), apply()], ["app-2.0-1.noarch", "app-1.0-1.noarch"]);
    // SQLite touches its shared-memory file even for a query.
    let files = || host.shell("find / -xdev ! -type d ! -name '*.sqlite-shm' -printf '%p %s %T@\n' | sort | sha256sum");
    let before = files();

    let said = printed(&site.pkgdrill(&format!("capture --container {} -o web1", host.0)).success());

    assert_eq!(files(), before);
    drop(host);
    let written =
        fs::read_dir(site.folder().join("web1")).unwrap().map(|file| fs::read_to_string(file.unwrap().path()));
    let everything = said + &written.collect::<Result<String, _>>().unwrap();
    assert!(everything.contains("/bin/grep -q anon") && !everything.contains("s3cr3t"), "{everything}");
    let output = site.pkgdrill("run web1 --format json").code(1).get_output().stdout.clone();
    let report: serde_json::Value = serde_json::from_slice(&output).unwrap();
    let findings = report["runs"][0]["findings"].as_array().unwrap().iter();
    let findings: Vec<_> = findings.map(|it| format!("{} {}", it["check"], it["subjects"])).collect();
    assert_eq!(findings, [r#""flapping" ["app","lib"]"#]);

    site.pkgdrill("capture --container pkgdrill-test-no-such-host").code(3).stderr(contains("such container"));
}
