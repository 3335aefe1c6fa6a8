about: With zypp-boot-plugin a package command asks for a soft reboot, even after a command that needed a full one.
repos:
  base: { zypp-boot-plugin-1-1: , c-1-1: }
host: { transactional: true, installed: [zypp-boot-plugin-1-1] }
steps:
  - run: transactional-update -n -c run true; zypper needs-rebooting; test $? = 102
  - expect: { files: { /run/reboot-needed: reboot } }
  - run: transactional-update -n -c pkg in c
  - expect: { files: { /run/reboot-needed: soft-reboot } }
  - run: transactional-update -n apply
  - expect: { installed: [c], files: { /run/reboot-needed: null } }
  - run: transactional-update -n reboot
expect: { reboots: 1 }
