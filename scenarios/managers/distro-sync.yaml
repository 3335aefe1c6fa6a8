about: A sync moves each package to what the enabled repos have, backwards too, and keeps those that they lack.
tags: [managers]
repos:
  base:
    app-1.0-1:
    lib-2.0-1:
  testing:
    app-2.0-1:
    lib-1.0-1:
    tool-1.0-1:
host:
  installed: [app-2.0-1, lib-1.0-1, tool-1.0-1]
  repos: { testing: { enabled: false } }
steps:
  - run: dnf -y distro-sync
expect:
  installed: [app-1.0-1, lib-2.0-1, tool-1.0-1]
variants:
  zypper:
    host: { manager: zypper }
    steps:
      - run: zypper -n dup
