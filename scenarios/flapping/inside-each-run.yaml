about: With the pin first, each run downgrades and upgrades again, so the end state never shows it.
repos:
  base:
    app-1.0-1: { requires: [lib = 1.0] }
    app-2.0-1: { requires: [lib = 2.0] }
    lib-1.0-1:
    lib-2.0-1:
host:
  installed: [app-1.0-1, lib-1.0-1]
catalog:
  puppet: |
    package { 'lib': ensure => '1.0-1' }
    package { 'app': ensure => latest }
expect:
  findings: [flapping: lib]
  order: [upgrade lib, downgrade lib, upgrade lib]
  installed: [app-2.0-1, lib-2.0-1]
variants:
  fixed:
    catalog:
      puppet: |
        package { 'lib': ensure => '2.0-1' }
        package { 'app': ensure => '2.0-1' }
    host:
      installed: [app-2.0-1, lib-2.0-1]
    expect: { findings: [], count: { downgrade lib: 0 } }
