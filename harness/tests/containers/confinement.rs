//! What a scenario's own commands can't do.

use std::io::ErrorKind;
use std::net::TcpListener;

use crate::site::Site;

tests![a_scenario_reaches_neither_the_network_nor_the_machine, nothing_of_a_scenario_runs_with_sys_admin];

fn a_scenario_reaches_neither_the_network_nor_the_machine() {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    listener.set_nonblocking(true).unwrap();
    let port = listener.local_addr().unwrap().port();
    let site = Site::new("");
    let folder = site.folder().display();
    let scenario = format!(
        r#"
steps:
  - run: '! (echo hello > /dev/tcp/127.0.0.1/{port})'
  - run: test "$(wc -l < /proc/net/route)" -le 1
  - run: test ! -e {folder}/case.yaml && mkdir -p {folder} && echo hello > {folder}/escaped
  - run: test ! -e /run/docker.sock
  - run: for path in /proc/sys/kernel/core_pattern /sys/kernel; do test -e $path && test ! -w $path || exit; done
"#
    );
    std::fs::write(site.folder().join("case.yaml"), scenario).unwrap();

    site.pkgdrill("run case.yaml --on dnf4").success();

    assert_eq!(listener.accept().unwrap_err().kind(), ErrorKind::WouldBlock);
    assert!(!site.folder().join("escaped").exists());
}

/// The programs that pkgdrill itself runs with the capability are replaced first, on the host.
const RIGHTS: &str = r#"
repos:
  base:
    web-1-1:
      services: [web]
      scripts: { post: bash /rights scriptlet }
host:
  files:
    /rights: |
      bounding=$(grep CapBnd /proc/self/status | cut -f 2)
      rights=confined
      (( 0x$bounding >> 21 & 1 )) && rights=sys_admin
      /usr/bin/real-unshare --user true && rights=user-namespace
      echo $rights > /$1.rights
    /etc/systemd/system/probe.service: |
      [Service]
      Type=oneshot
      ExecStart=/bin/bash /rights unit
steps:
  - run: cp /usr/bin/unshare /usr/bin/real-unshare
  - run: for program in mount unshare nsenter; do printf '#!/bin/sh\ntouch /hijacked\n' > /usr/bin/$program; done
  - run: bash /rights step
  - reboot
  - run: bash /rights rebooted
  - run: systemctl start probe
  - run: dnf -y install web
expect:
  files:
    /step.rights: "confined\n"
    /rebooted.rights: "confined\n"
    /unit.rights: "confined\n"
    /scriptlet.rights: "confined\n"
    /hijacked: null
"#;

fn nothing_of_a_scenario_runs_with_sys_admin() {
    Site::new(RIGHTS).pkgdrill("run case.yaml --on dnf4").success();
}
