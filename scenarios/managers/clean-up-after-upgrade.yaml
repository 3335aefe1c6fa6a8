about: A dependency that an upgrade leaves behind stays until autoremove, which spares what rpm installed.
tags: [managers]
repos:
  base:
    app-1.0-1: { requires: [lib] }
    app-2.0-1:
    lib-1.0-1:
    tool-1.0-1:
host:
  installed: [tool-1.0-1]
steps:
  - run: dnf -y install app-1.0 && dnf -y upgrade
  - expect: { installed: [app-2.0-1, lib-1.0-1] }
  - run: dnf -y autoremove
expect:
  installed: [tool-1.0-1]
  absent: [lib]
