about: A protected package can't be removed, not even as a dependant.
tags: [managers]
repos:
  base:
    sshd-9.0-1: { requires: [lib] }
    lib-1.0-1:
host:
  installed: [sshd-9.0-1, lib-1.0-1]
  config: { protected_packages: sshd }
steps:
  - run: dnf -y remove lib
expect:
  findings: [failure]
  installed: [sshd-9.0-1, lib-1.0-1]
