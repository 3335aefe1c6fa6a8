about: A lock keeps a library where it is, and with it the update that needs a newer one; on dnf5 that stops the whole upgrade.
tags: [managers]
repos:
  base:
    app-1.0-1: { requires: [lib = 1.0] }
    app-2.0-1: { requires: [lib = 2.0] }
    lib-1.0-1:
    lib-2.0-1:
    tool-1.0-1:
    tool-2.0-1:
host:
  installed: [app-1.0-1, lib-1.0-1, tool-1.0-1]
  locks: [lib-1.0-1]
steps:
  - run: dnf -y upgrade
expect:
  installed: [app-1.0-1, lib-1.0-1, tool-2.0-1]
variants:
  dnf5:
    host: { manager: dnf5 }
    expect:
      findings: [failure]
      installed: [app-1.0-1, lib-1.0-1, tool-1.0-1]
  zypper:
    host: { manager: zypper }
    steps:
      - run: zypper -n update
