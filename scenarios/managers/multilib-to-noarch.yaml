about: An upgrade may move a package to noarch, but not to another real arch.
tags: [managers]
repos:
  base:
    docs-1.0-1.x86_64:
    docs-2.0-1.noarch:
    lib-1.0-1.x86_64:
    lib-2.0-1.i686:
host:
  installed: [docs-1.0-1.x86_64, lib-1.0-1.x86_64]
steps:
  - run: dnf -y upgrade
expect:
  installed: [docs-2.0-1.noarch, lib-1.0-1.x86_64]
  count: { install lib: 0, upgrade lib: 0 }
