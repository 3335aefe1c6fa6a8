about: A run with tags skips the other resources, lets their dependants run, and drops their refreshes.
host:
  services: { app: { running: true } }
catalog:
  puppet: |
    file { '/etc/before': content => 'x' }
    -> file { '/etc/app.conf': content => 'x', tag => 'config' }
    ~> service { 'app': ensure => running }
steps:
  - apply: { tags: [config] }
  - expect:
      findings: [lost-refresh]
      resources: { "File[/etc/before]": skipped, "File[/etc/app.conf]": changed, "Service[app]": skipped }
  - apply
expect:
  findings: [lost-refresh]
  services: { app: { restarts: 0 } }
