about: Asked for an obsoleted package by its bare name, dnf installs the successor; a version gets the old one.
tags: [managers]
repos:
  base:
    oldlib-1.0-1:
    newlib-2.0-1: { obsoletes: [oldlib < 2] }
steps:
  - run: dnf -y install oldlib
  - expect: { installed: [newlib-2.0-1], absent: [oldlib] }
  - run: dnf -y remove newlib && dnf -y install oldlib-1.0
expect:
  installed: [oldlib-1.0-1]
  absent: [newlib]
variants:
  zypper:
    host: { manager: zypper }
    steps:
      - run: zypper -n install oldlib
