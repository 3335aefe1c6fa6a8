//! What the mounts of a transactional host give a scenario and leave behind, and real Salt on the stand-in.

use std::fs;

use assert_cmd::assert::OutputAssertExt;

use crate::site::{Site, docker, printed};

tests![
    nothing_in_a_transaction_runs_with_sys_admin,
    no_volume_is_mounted_through_a_link,
    real_salt_drives_the_stand_in
];

const RUN: &str = "run case.yaml --on transactional";

/// The programs that make the mounts are replaced in the snapshot that is then continued, applied and booted.
const RIGHTS: &str = r#"
host:
  transactional: true
  files:
    /opt/rights: |
      (( 0x$(grep CapBnd /proc/self/status | cut -f 2) >> 21 & 1 )) && rights=sys_admin
      printf ${rights-confined} > /opt/$1.rights
    /opt/replace: |
      for program in mount umount nsenter mktemp; do printf '#!/bin/sh\nexit 1\n' > /usr/bin/$program; done
steps:
  - run: transactional-update run bash /opt/replace
  - run: transactional-update --continue apply run bash /opt/rights inside
  - reboot
  - run: bash /opt/rights rebooted
expect:
  files: { /opt/inside.rights: confined, /opt/rebooted.rights: confined }
"#;

fn nothing_in_a_transaction_runs_with_sys_admin() {
    let site = Site::new(RIGHTS);
    let volumes = docker("volume ls --quiet");

    site.pkgdrill(RUN).success();

    assert_eq!(site.containers(), [""; 0]);
    assert_eq!(docker("volume ls --quiet"), volumes);
    assert!(!fs::read_to_string("/proc/self/mounts").unwrap().contains("/run/pkgdrill"));
}

fn no_volume_is_mounted_through_a_link() {
    let site = Site::new(
        "
host: { transactional: true }
steps:
  - run: transactional-update run sh -c 'rmdir /srv && ln -s /usr/bin /srv'
  - reboot",
    );
    let said = printed(&site.pkgdrill(RUN).code(3));
    assert!(said.contains("/srv is no longer a folder in the snapshot"), "{said}");
}

/// The apply only brings Salt into the image. Its executor then opens the transaction and asks for the reboot.
const SALT: &str = r#"
repos:
  base: { b-1-1: , e-1-1: }
host:
  transactional: true
  files:
    /etc/salt/minion.d/site.conf: |
      module_executors: [transactional_update, direct_call]
      file_roots: { base: [/opt/states] }
    /opt/states/tools.sls: "e: pkg.installed"
catalog:
  salt: "nothing: test.nop"
steps:
  - apply: { transaction: outside }
  - run: salt-call transactional_update.pkg_install b
  - expect: { findings: [reboot-pending: b] }
  - run: salt-call state.apply tools activate_transaction=True
expect: { installed: [b, e], reboots: 1 }
"#;

fn real_salt_drives_the_stand_in() {
    let site = Site::new(SALT);
    // The user's cache holds Salt's wheel, which takes a minute to build.
    site.command(RUN).env_remove("PKGDRILL_CACHE").assert().success();
}
