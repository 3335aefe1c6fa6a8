about: A pin that leaves out the epoch hides which way the package must move.
source: https://groups.google.com/g/puppet-bugs/c/IMw85qYolxE/m/D0sYKPifAQAJ
repos:
  base: { lib-2.0-1: , "lib-1:0.5-1": }
steps:
  - apply: { catalog: { puppet: "package { 'lib': ensure => '0.5-1' }" } }
  - apply: { catalog: { puppet: "package { 'lib': ensure => '2.0-1' }" } }
expect:
  findings: [failure: "Package[lib]"]
  installed: ["lib-1:0.5-1"]
variants:
  reverse:
    steps:
      - apply: { catalog: { puppet: "package { 'lib': ensure => '2.0-1' }" } }
      - apply: { catalog: { puppet: "package { 'lib': ensure => '0.5-1' }" } }
    expect:
      findings: [failure: "Package[lib]"]
      installed: [lib-2.0-1]
  fixed:
    steps:
      - apply: { catalog: { puppet: "package { 'lib': ensure => '2.0-1' }" } }
      - apply: { catalog: { puppet: "package { 'lib': ensure => '1:0.5-1' }" } }
    expect:
      installed: ["lib-1:0.5-1"]
  batched:
    steps:
      - apply: { batch: true, catalog: { puppet: "package { 'lib': ensure => '2.0-1' }" } }
      - apply: { batch: true, catalog: { puppet: "package { 'lib': ensure => '0.5-1' }" } }
      - apply: { batch: true, catalog: { puppet: "package { 'lib': ensure => '2.0-1' }" } }
    expect:
      order: [install lib, upgrade lib, downgrade lib]
