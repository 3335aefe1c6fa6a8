about: A service's config changes inside a transaction, where the restart can't reach systemd.
source: https://github.com/saltstack/salt/issues/62311
tags: [transactional]
repos:
  base:
    filter-1-1: { services: [filter], files: { /etc/filter.conf: { content: old, config: noreplace } } }
host:
  transactional: true
  installed: [filter-1-1]
  services: { filter: { running: true, enabled: true } }
catalog:
  puppet: |
    file { '/etc/filter.conf': content => 'new' }
    ~> service { 'filter': ensure => running }
steps: [apply]
expect: { findings: [stale-service: filter], count: { restart filter: 0 }, files: { /etc/filter.conf: new } }
variants:
  fixed:
    steps:
      - apply: { transaction: outside }
    expect: { findings: [], count: { restart filter: 1 } }
