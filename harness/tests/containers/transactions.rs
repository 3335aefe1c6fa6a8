//! What the mounts of a transactional host give a scenario, and what they leave.

use std::fs;

use crate::site::{Site, docker, printed};

tests![nothing_in_a_transaction_runs_with_sys_admin, no_volume_is_mounted_through_a_link];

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
