about: A lock holds from when it is added until it is deleted, and an excluded version is passed over.
tags: [managers]
repos:
  base:
    app-1.0-1:
    app-2.0-1:
    app-3.0-1:
host:
  installed: [app-1.0-1]
steps:
  - run: dnf versionlock add app && dnf -y upgrade
  - expect: { installed: [app-1.0-1] }
  - run: dnf versionlock delete app && dnf versionlock exclude app-3.0-1 && dnf -y upgrade
expect:
  installed: [app-2.0-1]
variants:
  dnf5:
    host: { manager: dnf5 }
