about: With dnf, absent is rpm -e and fails on a dependant; zypper takes the dependant away.
tags: [managers]
repos:
  base:
    app-1.0-1: { requires: [lib] }
    lib-1.0-1:
host:
  installed: [app-1.0-1, lib-1.0-1]
catalog:
  puppet: |
    package { 'lib': ensure => absent }
steps: [apply]
expect:
  findings: [failure: "Package[lib]"]
  installed: [app-1.0-1, lib-1.0-1]
variants:
  zypper:
    host: { manager: zypper }
    expect:
      findings: [collateral]
      absent: [app, lib]
