about: A conditional requirement is met once its condition is installed.
tags: [managers]
repos:
  base:
    web-1.0-1: { requires: [(web-selinux if selinux)] }
    web-selinux-1.0-1:
    selinux-1.0-1:
steps:
  - run: dnf -y install web
  - expect: { absent: [web-selinux] }
  - run: dnf -y install selinux
expect:
  installed: [web-selinux-1.0-1]
variants:
  zypper:
    host: { manager: zypper }
    steps:
      - run: zypper -n install web
      - expect: { absent: [web-selinux] }
      - run: zypper -n install selinux
