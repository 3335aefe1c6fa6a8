about: The subscribers of a purged folder hear of each file that goes, and a declared path keeps all below it.
host:
  services: { app: { running: true } }
  files: { /etc/app.d/stray.conf: x, /etc/app.d/old/deep.conf: x, /etc/app.d/local/own.conf: x, /etc/app.d/README: x }
catalog:
  puppet: |
    file { '/etc/app.d': ensure => directory, recurse => true, purge => true, force => true, ignore => 'README' }
    ~> service { 'app': ensure => running }
    file { '/etc/app.d/local': ensure => directory }
expect:
  order: [delete /etc/app.d/stray.conf, restart app]
  files: { /etc/app.d/old/deep.conf: null, /etc/app.d/local/own.conf: x, /etc/app.d/README: x }
  services: { app: { restarts: 1 } }
variants:
  without-force:
    about: Without `force` a folder stays, yet Puppet reports it removed on every run.
    catalog:
      puppet: |
        file { '/etc/app.d': ensure => directory, recurse => true, purge => true }
        ~> service { 'app': ensure => running }
    expect:
      findings: [phantom-change, restart-loop: app]
