about: A library comes along with its application, and its own resource then reports an upgrade that it didn't make.
repos:
  base:
    app-1.0-1: { requires: [lib >= 1.0] }
    app-2.0-1: { requires: [lib >= 2.0] }
    lib-1.0-1:
    lib-2.0-1:
host:
  installed: [app-1.0-1, lib-1.0-1]
catalog:
  puppet: |
    package { ['app', 'lib']: ensure => latest }
expect:
  findings: [phantom-change: "Package[lib]"]
variants:
  fixed:
    catalog:
      append: |
        Package['lib'] -> Package['app']
    expect: { findings: [] }
