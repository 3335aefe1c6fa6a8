about: A purge goes through dnf, which takes a dependant away in silence.
tags: [managers]
repos:
  base:
    app-1.0-1: { requires: [lib] }
    lib-1.0-1:
host:
  installed: [app-1.0-1, lib-1.0-1]
catalog:
  puppet: |
    package { 'lib': ensure => purged }
steps: [apply]
expect:
  findings: [collateral]
  absent: [app, lib]
variants:
  dnf5:
    host: { manager: dnf5 }
