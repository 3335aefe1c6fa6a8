about: With no timeout, only the orchestrator's deadline applies. It kills rpm half way, and leaves two builds of a package.
repos:
  base:
    db-1.0-1:
    db-2.0-1: { scripts: { post: sleep 2400 } }
    api-1.0-1: { services: [api], requires: [db] }
    api-2.0-1: { services: [api], requires: [db = 2.0] }
host:
  installed: [db-1.0-1, api-1.0-1]
  services: { api: { running: true } }
catalog:
  puppet: |
    file { '/etc/api.conf': content => 'workers=4' }
    ~> service { 'api': ensure => running }
    exec { 'package-upgrade': command => '/usr/bin/yum -y update', timeout => 0 }
    Exec['package-upgrade'] -> Service <| |>
steps:
  - apply: { deadline: 30m }
expect:
  findings: [timeout: "Exec[package-upgrade]", broken-rpmdb: db, lost-refresh: "Service[api]"]
  installed: [db-1.0-1, db-2.0-1, api-1.0-1]
  services: { api: { restarts: 0 } }
variants:
  fixed:
    steps:
      - apply: { deadline: 1h }
    expect:
      absent: [db-1.0-1]
      services: { api: { loaded: [api-2.0-1, db-2.0-1], restarts: 1 } }
