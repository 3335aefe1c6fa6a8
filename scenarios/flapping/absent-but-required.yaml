about: One resource purges a package that another one's package requires.
repos:
  base:
    monitor-1.0-1: { requires: [mailer] }
    mailer-1.0-1:
    relay-1.0-1: { provides: [mailer] }
catalog:
  puppet: |
    package { 'monitor': ensure => installed }
    package { 'mailer': ensure => purged, allow_virtual => false }
expect:
  findings: [flapping: mailer]
variants:
  fixed:
    catalog:
      puppet: |
        package { 'relay': ensure => installed }
        -> package { 'monitor': ensure => installed }
        package { 'mailer': ensure => purged, allow_virtual => false }
    expect: { findings: [], absent: [mailer], installed: [monitor-1.0-1, relay-1.0-1] }
