about: The config requires the package, the service subscribes to it, and the package is told to wait for the service.
repos:
  base:
    web-1.0-1: { services: [web] }
catalog:
  puppet: |
    package { 'web': require => Service['web'] }
    file { '/etc/web.conf': content => 'port=80', require => Package['web'] }
    service { 'web': ensure => running, subscribe => File['/etc/web.conf'] }
    notify { 'bystander': }
expect:
  findings: [cycle: "Package[web]"]
  absent: [web]
variants:
  fixed:
    catalog:
      puppet: |
        package { 'web': }
        file { '/etc/web.conf': content => 'port=80', require => Package['web'] }
        service { 'web': ensure => running, subscribe => File['/etc/web.conf'] }
    expect: { findings: [], order: [install web, write /etc/web.conf, start web] }
