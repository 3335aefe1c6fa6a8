about: A run that is killed between adding the new build and removing the old one leaves both.
repos:
  base:
    lib-1.0-1:
    lib-2.0-1:
host:
  installed: [lib-1.0-1]
catalog:
  puppet: |
    package { 'lib': ensure => latest }
steps:
  - fault: { kill: upgrade lib }
  - apply
expect:
  findings: [failure: "Package[lib]", broken-rpmdb: lib]
  installed: [lib-1.0-1, lib-2.0-1]
variants:
  fixed:
    steps: [apply]
    expect: { findings: [], absent: [lib-1.0-1] }
