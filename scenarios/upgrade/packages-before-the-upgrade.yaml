about: With every package before the upgrade and every service after it, one service before a package closes a cycle.
repos:
  base:
    firewalld-1.0-1: { services: [firewalld] }
    iptables-services-1.0-1:
    api-1.0-1: { services: [api] }
    api-2.0-1: { services: [api] }
host:
  installed: [firewalld-1.0-1, api-1.0-1]
  services: { firewalld: { running: true }, api: { running: true } }
catalog:
  puppet: |
    service { 'firewalld': ensure => stopped }
    -> package { 'iptables-services': ensure => installed }
    file { '/etc/api.conf': content => 'workers=4' }
    ~> service { 'api': ensure => running }
    exec { 'package-upgrade': command => '/usr/bin/yum -y update' }
    Package <| |> -> Exec['package-upgrade'] -> Service <| |>
steps: [apply]
expect:
  findings: [cycle: "Exec[package-upgrade]"]
  installed: [api-1.0-1]
variants:
  fixed:
    catalog:
      puppet: |
        service { 'firewalld': ensure => stopped }
        -> package { 'iptables-services': ensure => installed }
        file { '/etc/api.conf': content => 'workers=4' }
        ~> service { 'api': ensure => running }
        exec { 'package-upgrade': command => '/usr/bin/yum -y update' }
        Exec['package-upgrade'] -> Service <| |>
    expect:
      order: [upgrade api, stop firewalld, install iptables-services, restart api]
      services: { api: { loaded: api-2.0-1, restarts: 1 } }
