about: One failed resource discards the whole run on generation 6, so each apply installs the package anew.
repos:
  base: { e-1-1: }
host: { transactional: true }
catalog:
  puppet: |
    package { 'e': ensure => installed }
    exec { '/usr/bin/false': }
steps: [settle, reboot]
expect: { findings: [failure], absent: [e], count: { install e: 2 } }
variants:
  generation-4:
    host: { transactional: 4 }
    expect: { findings: [failure], installed: [e], count: { install e: 1 } }
