about: An upgrade that would overwrite a managed file is refused, and the rest of the batch goes on without it.
repos:
  base:
    web-1.0-1: { files: { /etc/web.conf: { content: port=80, config: plain } } }
    web-2.0-1: { files: { /etc/web.conf: { content: port=81, config: plain } } }
    db-1.0-1: { files: { /etc/db.conf: { content: cache=1, config: noreplace } } }
    db-2.0-1: { files: { /etc/db.conf: { content: cache=2, config: noreplace } } }
host:
  installed: [web-1.0-1, db-1.0-1]
  files: { /etc/web.conf: port=443, /etc/db.conf: cache=9 }
catalog:
  puppet: |
    package { ['web', 'db']: ensure => latest }
    file { '/etc/web.conf': content => 'port=443', require => Package['web'] }
    file { '/etc/db.conf': content => 'cache=9', require => Package['db'] }
steps:
  - apply: { batch: true }
expect:
  findings: [failure: "Package[web]"]
  installed: [web-1.0-1, db-2.0-1]
  files: { /etc/web.conf: port=443 }
variants:
  zypper:
    host: { manager: zypper }
  confirmed:
    steps:
      - apply: { batch: true, confirm: true }
    expect:
      findings: [overwritten-file: /etc/web.conf]
      installed: [web-2.0-1, db-2.0-1]
      files: { /etc/web.conf: port=443, /etc/web.conf.rpmsave: port=443 }
