about: A service in an earlier run stage can't come after an upgrade in the main stage; the upgrade has to move there.
repos:
  base:
    proxy-1.0-1: { services: [proxy] }
    proxy-2.0-1: { services: [proxy] }
host:
  installed: [proxy-1.0-1]
  services: { proxy: { running: true } }
catalog:
  puppet: |
    stage { 'setup': before => Stage['main'] }
    class proxy {
      file { '/etc/proxy.conf': content => 'port=3128' }
      ~> service { 'proxy': ensure => running }
    }
    class upgrade {
      exec { 'package-upgrade': command => '/usr/bin/yum -y update' }
      Exec['package-upgrade'] -> Service <| |>
    }
    class { 'proxy': stage => setup }
    class { 'upgrade': }
steps: [apply]
expect:
  findings: [cycle: "Service[proxy]"]
variants:
  fixed:
    catalog:
      puppet: |
        stage { 'setup': before => Stage['main'] }
        class proxy {
          file { '/etc/proxy.conf': content => 'port=3128' }
          ~> service { 'proxy': ensure => running }
        }
        class upgrade {
          exec { 'package-upgrade': command => '/usr/bin/yum -y update' }
          Exec['package-upgrade'] -> Service <| |>
        }
        class { 'proxy': stage => setup }
        class { 'upgrade': stage => setup }
    expect:
      order: [upgrade proxy, restart proxy]
      services: { proxy: { loaded: proxy-2.0-1, restarts: 1 } }
