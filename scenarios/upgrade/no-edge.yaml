about: With no edge from the upgrade, a service restarts first and goes on running the old code.
repos:
  base:
    api-1.0-1: { services: [api] }
    api-2.0-1: { services: [api] }
host:
  installed: [api-1.0-1]
  services: { api: { running: true } }
catalog:
  puppet: |
    file { '/etc/api.conf': content => 'workers=4' }
    ~> service { 'api': ensure => running }
    exec { 'package-upgrade': command => '/usr/bin/yum -y update' }
steps: [apply]
expect:
  findings: [early-restart: api, stale-service: api]
  order: [restart api, upgrade api]
  services: { api: { loaded: api-1.0-1 } }
variants:
  fixed:
    catalog:
      append: |
        Exec['package-upgrade'] -> Service <| |>
    expect:
      services: { api: { loaded: api-2.0-1, restarts: 1 } }
