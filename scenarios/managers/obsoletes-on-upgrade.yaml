about: An upgrade of everything replaces a package by the one that obsoletes it.
tags: [managers]
repos:
  base:
    oldlib-1.0-1:
    newlib-2.0-1: { obsoletes: [oldlib < 2], provides: [oldlib = 2.0] }
host:
  installed: [oldlib-1.0-1]
steps:
  - run: dnf -y upgrade
expect:
  installed: [newlib-2.0-1]
  absent: [oldlib]
variants:
  zypper:
    host: { manager: zypper }
    steps:
      - run: zypper -n update
