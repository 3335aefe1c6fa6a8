about: With a newer build on offer, install does nothing on dnf 4 and upgrades on dnf5 and zypper.
tags: [managers]
repos:
  base:
    app-1.0-1:
    app-2.0-1:
host:
  installed: [app-1.0-1]
steps:
  - run: dnf -y install app
expect:
  installed: [app-1.0-1]
variants:
  dnf5:
    host: { manager: dnf5 }
    expect: { installed: [app-2.0-1] }
  zypper:
    host: { manager: zypper }
    steps:
      - run: zypper -n install app
    expect: { installed: [app-2.0-1] }
