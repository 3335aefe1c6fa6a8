about: Packages and config may come on either side of the upgrade, and each service restarts once, after it.
repos:
  base:
    api-1.0-1: { services: [api], requires: [tls] }
    api-2.0-1: { services: [api], requires: [tls] }
    tls-1.0-1:
    tls-1.1-1:
    client-1.0-1:
    metrics-1.0-1:
host:
  installed: [api-1.0-1, tls-1.0-1]
  services: { api: { running: true } }
catalog:
  puppet: |
    package { 'client': }
    file { '/etc/api.conf': content => 'workers=4', notify => Service['api'] }
    service { 'api': ensure => running }
    exec { 'package-upgrade': command => '/usr/bin/yum -y update' }
    package { 'metrics': }
    file { '/etc/api-logging.conf': content => 'level=info', notify => Service['api'] }
    Exec['package-upgrade'] -> Service <| |>
steps: [apply]
expect:
  order: [install client, write /etc/api.conf, upgrade api, install metrics, write /etc/api-logging.conf, restart api]
  services: { api: { loaded: [api-2.0-1, tls-1.1-1], restarts: 1 } }
