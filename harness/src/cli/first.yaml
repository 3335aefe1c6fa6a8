about: A library is upgraded, and nothing restarts the service that has loaded it.

# The packages on offer, as name-version-release.
repos:
  base:
    web-1.0-1: { requires: [tls], services: [web] }
    tls-1.0-1:
    tls-1.1-1:

# The machine before the first step.
host:
  installed: [web-1.0-1, tls-1.0-1]
  services:
    web: { running: true, enabled: true }

catalog:
  puppet: |
    package { 'tls': ensure => latest }
    service { 'web': ensure => running }

# `settle` applies the catalog until the host's state repeats.
steps: [settle]

# Every check runs on every scenario. These findings must fire, and any other fails it.
expect:
  findings: [stale-service: web]
  installed: [tls-1.1-1]

# Each variant is a test of its own.
variants:
  fixed:
    about: The upgrade notifies the service.
    catalog:
      append: |
        Package['tls'] ~> Service['web']
    expect:
      order: [upgrade tls, restart web]
      services:
        web: { loaded: tls-1.1-1, restarts: 1 }
