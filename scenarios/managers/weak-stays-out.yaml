about: An upgrade brings a newly recommended package, but not one that the old version did without.
tags: [managers]
repos:
  base:
    app-1.0-1: { recommends: [docs] }
    app-2.0-1: { recommends: [docs, themes] }
    docs-1.0-1:
    themes-1.0-1:
host:
  installed: [app-1.0-1]
steps:
  - run: dnf -y upgrade
expect:
  installed: [app-2.0-1, themes-1.0-1]
  absent: [docs]
variants:
  zypper:
    about: zypper brings all that the new version recommends.
    host: { manager: zypper }
    steps:
      - run: zypper -n update
    expect: { installed: [app-2.0-1, themes-1.0-1, docs-1.0-1] }
