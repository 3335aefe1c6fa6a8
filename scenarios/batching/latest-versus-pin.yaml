about: Under batching, `latest` is the newest version that the pins allow, so the host settles.
repos:
  base:
    app-1.0-1: { requires: [lib = 1.0] }
    app-1.5-1: { requires: [lib = 1.0] }
    app-2.0-1: { requires: [lib = 2.0] }
    lib-1.0-1:
    lib-2.0-1:
host:
  installed: [app-1.0-1, lib-1.0-1]
  config: { best: true }
catalog:
  puppet: |
    package { 'app': ensure => latest }
    package { 'lib': ensure => '1.0-1' }
steps:
  - settle: { batch: true }
expect:
  installed: [app-1.5-1, lib-1.0-1]
variants:
  zypper:
    host: { manager: zypper, config: {} }
  from-past-the-pin:
    host: { installed: [app-2.0-1, lib-2.0-1] }
  from-past-the-pin-on-zypper:
    host: { manager: zypper, config: {}, installed: [app-2.0-1, lib-2.0-1] }
  pinned-dependant:
    catalog:
      puppet: |
        package { 'app': ensure => '1.0-1' }
        package { 'lib': ensure => latest }
    expect: { installed: [app-1.0-1, lib-1.0-1] }
  latest-against-latest:
    repos:
      base: { lib-3.0-1: , app-1.0-1: { requires: [lib] } }
    host: { installed: [app-2.0-1, lib-2.0-1] }
    catalog:
      puppet: |
        package { ['app', 'lib']: ensure => latest }
    expect:
      findings: [failure: "Package[lib]"]
      installed: [app-2.0-1, lib-2.0-1]
