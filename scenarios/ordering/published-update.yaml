about: An update is published later, and somebody installs it by hand without a restart.
repos:
  base:
    api-1.0-1: { services: [api] }
catalog:
  puppet: |
    package { 'api': ensure => installed }
    ~> service { 'api': ensure => running }
steps:
  - settle
  - expect: { findings: [], services: { api: { loaded: api-1.0-1 } } }
  - publish: { base: { api-1.1-1: { services: [api] } } }
  - run: dnf -y --refresh upgrade
  - settle
expect:
  findings: [stale-service: api]
  installed: [api-1.1-1]
variants:
  fixed:
    steps:
      - settle
      - publish:
          base:
            api-1.1-1: { services: [api], scripts: { post: systemctl try-restart api } }
      - run: dnf -y --refresh upgrade
      - settle
    expect: { findings: [], services: { api: { loaded: api-1.1-1, restarts: 1 } } }
