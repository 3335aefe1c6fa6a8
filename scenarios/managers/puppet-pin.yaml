about: Pins move packages up and down, with or without an epoch; zypper reports the downgrade and doesn't do it.
tags: [managers]
repos:
  base:
    up-1.0-1:
    up-1:0.5-1:
    up-1:0.6-1:
    down-1.0-1:
    down-2.0-1:
host:
  installed: [up-1.0-1, down-2.0-1]
catalog:
  puppet: |
    package { 'up': ensure => '1:0.5-1' }
    package { 'down': ensure => '1.0-1' }
steps: [apply]
expect:
  installed: ["up-1:0.5-1", down-1.0-1]
variants:
  dnf5:
    host: { manager: dnf5 }
  zypper:
    host: { manager: zypper }
    expect:
      findings: [phantom-change: "Package[down]", drift: "Package[down]"]
      installed: ["up-1:0.5-1", down-2.0-1]
