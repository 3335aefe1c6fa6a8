about: A downgrade goes back one version and takes what is tied to it along.
tags: [managers]
repos:
  base:
    app-1.0-1: { requires: [lib = 1.0] }
    app-2.0-1: { requires: [lib = 2.0] }
    app-3.0-1: { requires: [lib = 3.0] }
    lib-1.0-1:
    lib-2.0-1:
    lib-3.0-1:
host:
  installed: [app-3.0-1, lib-3.0-1]
steps:
  - run: dnf -y downgrade lib
expect:
  installed: [app-2.0-1, lib-2.0-1]
variants:
  zypper:
    about: zypper ignores an older version and exits 0, unless it is told that it may go back.
    host: { manager: zypper }
    steps:
      - run: zypper -n install app-2.0-1 lib-2.0-1
      - expect: { installed: [app-3.0-1, lib-3.0-1] }
      - run: zypper -n install --oldpackage app-2.0-1 lib-2.0-1
