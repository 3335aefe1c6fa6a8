about: An upgrade brings back a default file that Puppet had purged, and the service stays down until the next run.
source: https://github.com/puppetlabs/puppetlabs-apache/issues/2609
repos:
  base:
    web-1.0-1: &web
      services: [web]
      files: { /etc/web.d/default.conf: { content: listen 80, config: noreplace } }
      scripts: { postun: systemctl try-restart web || true }
    web-1.0-2: *web
host:
  installed: [web-1.0-1]
  services: { web: { starts-if: "! grep -q listen /etc/web.d/default.conf" } }
catalog:
  puppet: |
    package { 'web': }
    -> file { '/etc/web.d': ensure => directory, recurse => true, purge => true }
    ~> service { 'web': ensure => running }
steps:
  - apply
  - run: dnf -y upgrade
  - expect: { services: { web: { running: false } } }
  - apply
expect:
  order: [start web, upgrade web, stop web, delete /etc/web.d/default.conf, start web]
variants:
  fixed:
    catalog:
      append: |
        file { '/etc/web.d/default.conf': content => '', notify => Service['web'] }
    steps:
      - apply
      - run: dnf -y upgrade
    expect:
      services: { web: { running: true, loaded: web-1.0-2 } }
