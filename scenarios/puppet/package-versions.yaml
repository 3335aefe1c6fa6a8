about: A range gets the newest version in it, a pin may leave out its epoch or release, and a name may be virtual.
repos:
  base:
    ranged-1.0-1:
    ranged-1.5-1:
    ranged-2.0-1:
    short-1.0-1:
    short-2.0-1:
    dated-3:1.0-1:
    postfix-3.0-1: { provides: [mta] }
host:
  installed: [short-1.0-1, dated-3:1.0-1]
catalog:
  puppet: |
    package { 'short': ensure => '2.0' }
    package { 'ranged': ensure => '>=1.0 <2.0' }
    package { 'dated': ensure => '1.0-1' }
    package { 'mta': ensure => installed }
expect:
  installed: [ranged-1.5-1, short-2.0-1, postfix-3.0-1]
variants:
  range-before-any-cache:
    catalog:
      puppet: |
        package { 'ranged': ensure => '>=1.0 <2.0' }
    steps: [apply]
    expect: { installed: [ranged-1.5-1] }
  zypper:
    host: { manager: zypper }
