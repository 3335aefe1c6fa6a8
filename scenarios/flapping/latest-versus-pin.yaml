about: A package kept at latest drags a pinned library forward, and the next run drags both back.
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
    package { 'app': ensure => latest }
    package { 'lib': ensure => '1.0-1' }
expect:
  findings: [flapping]
  count: { upgrade app: 2, downgrade app: 1 }
variants:
  fixed:
    catalog:
      puppet: |
        package { ['lib', 'app']: ensure => '1.0-1' }
    expect: { findings: [], installed: [app-1.0-1, lib-1.0-1] }
