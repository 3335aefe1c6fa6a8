about: zypper replaces a package by its build for another arch, where dnf would keep both.
tags: [managers]
repos:
  base:
    lib-1.0-1.x86_64:
    lib-1.0-1.i686:
host: { manager: zypper, installed: [lib-1.0-1.x86_64] }
steps:
  - run: zypper -n install lib-1.0-1.i686
expect:
  installed: [lib-1.0-1.i686]
  order: [install lib, erase lib]
