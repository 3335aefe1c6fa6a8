about: Purging a library silently takes away a package that nobody manages.
repos:
  base:
    backup-1.0-1: { requires: [oldlib] }
    backup-2.0-1:
    oldlib-1.0-1:
host:
  installed: [backup-1.0-1, oldlib-1.0-1]
catalog:
  puppet: |
    package { 'oldlib': ensure => purged }
expect:
  findings: [collateral: backup]
  absent: [backup, oldlib]
variants:
  fixed:
    catalog:
      append: |
        package { 'backup': ensure => latest, before => Package['oldlib'] }
    expect: { findings: [], installed: [backup-2.0-1], absent: [oldlib] }
