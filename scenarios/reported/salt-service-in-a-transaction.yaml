about: Inside a transaction systemd is offline, so a service that watches its config is not restarted.
source: https://github.com/saltstack/salt/issues/62311
repos:
  base:
    filter-1.0-1:
      services: [filter]
      files: { /etc/filter.conf: { content: "level=1\n", config: noreplace } }
host:
  transactional: true
  installed: [filter-1.0-1]
  services: { filter: { running: true } }
catalog:
  salt: |
    /etc/filter.conf:
      file.managed:
        - contents: level=2
    filter:
      service.running:
        - watch: [file: /etc/filter.conf]
steps: [apply]
expect:
  findings: [stale-service]
  count: { restart filter: 0 }
variants:
  fixed:
    steps: [apply: { transaction: outside }]
    expect:
      count: { restart filter: 1 }
