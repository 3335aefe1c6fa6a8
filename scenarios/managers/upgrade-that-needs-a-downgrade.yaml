about: To upgrade one package, dnf5 downgrades another; dnf 4 leaves both as they are.
tags: [managers]
repos:
  base:
    app-1.0-1: { requires: [lib] }
    app-2.0-1: { requires: [lib < 2] }
    lib-1.0-1:
    lib-2.0-1:
host:
  installed: [app-1.0-1, lib-2.0-1]
steps:
  - run: dnf -y upgrade app
expect:
  installed: [app-1.0-1, lib-2.0-1]
variants:
  dnf5:
    host: { manager: dnf5 }
    expect: { installed: [app-2.0-1, lib-1.0-1] }
