about: dnf removes what came only for the package, and keeps what was asked for; zypper removes nothing else.
tags: [managers]
repos:
  base:
    app-1.0-1: { requires: [lib, tool] }
    lib-1.0-1:
    tool-1.0-1:
steps:
  - run: dnf -y install app tool && dnf -y remove app
expect:
  installed: [tool-1.0-1]
  absent: [app, lib]
variants:
  dnf5:
    host: { manager: dnf5 }
  zypper:
    host: { manager: zypper }
    steps:
      - run: zypper -n install app tool && zypper -n remove app
    expect:
      installed: [tool-1.0-1, lib-1.0-1]
      absent: [app]
