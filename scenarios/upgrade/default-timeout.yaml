about: Puppet gives up on a long upgrade after 300 s. The upgrade runs on, but the services are skipped and keep the old code.
repos:
  base:
    db-1.0-1:
    db-2.0-1: { scripts: { post: sleep 400 } }
    api-1.0-1: { services: [api], requires: [db] }
    api-2.0-1: { services: [api], requires: [db = 2.0] }
host:
  installed: [db-1.0-1, api-1.0-1]
  services: { api: { running: true } }
catalog:
  puppet: |
    file { '/etc/api.conf': content => 'workers=4' }
    ~> service { 'api': ensure => running }
    exec { 'package-upgrade': command => '/usr/bin/yum -y update' }
    Exec['package-upgrade'] -> Service <| |>
steps:
  - apply
  - expect: { resources: { "Exec[package-upgrade]": failed, "Service[api]": skipped } }
  - apply
expect:
  findings: [timeout: "Exec[package-upgrade]", lost-refresh: "Service[api]", stale-service: api, late-convergence]
  installed: [db-2.0-1, api-2.0-1]
  services: { api: { loaded: api-1.0-1, restarts: 0 } }
variants:
  fixed:
    catalog:
      append: |
        Exec <| title == 'package-upgrade' |> { timeout => 0 }
    steps: [apply]
    expect:
      services: { api: { loaded: [api-2.0-1, db-2.0-1], restarts: 1 } }
