about: Puppet runs inside a transaction and settles there, but nothing is live until a reboot.
repos:
  base:
    web-1-1: { services: [web], files: { /etc/web.conf: { content: port=80, config: noreplace } } }
host: { transactional: true }
catalog:
  puppet: |
    package { 'web': ensure => installed }
    -> file { '/etc/web.conf': content => 'port=8080' }
    ~> service { 'web': ensure => running, enable => true }
expect: { findings: [reboot-pending: web], absent: [web] }
variants:
  rebooted:
    steps: [apply, reboot, apply]
    expect:
      findings: []
      resources: { "Package[web]": unchanged, "Service[web]": unchanged }
      services: { web: { running: true, loaded: web-1-1 } }
      files: { /etc/web.conf: port=8080 }
