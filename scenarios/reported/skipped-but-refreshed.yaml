about: A skipped service doesn't restart, and so misses its new config for good. Older Puppet refreshed it anyway; this guards today's behaviour.
source: https://github.com/puppetlabs/puppet/pull/3079
repos:
  base:
    app-1.0-1: { services: [app], files: { /etc/app.conf: { content: old, config: noreplace } } }
host:
  installed: [app-1.0-1]
  services: { app: { running: true } }
commands:
  /usr/bin/prep: { exits: [1, 0] }
catalog:
  puppet: |
    exec { '/usr/bin/prep': before => Service['app'] }
    file { '/etc/app.conf': content => 'new' }
    ~> service { 'app': ensure => running }
steps: [apply, apply]
expect:
  findings: [failure: "Exec[/usr/bin/prep]", lost-refresh: "Service[app]", stale-service: app, late-convergence]
  services: { app: { restarts: 0 } }
variants:
  fixed:
    catalog:
      append: |
        Exec['/usr/bin/prep'] -> File['/etc/app.conf']
    expect:
      findings: [failure: "Exec[/usr/bin/prep]"]
      services: { app: { restarts: 1 } }
