about: A file under /var that is written inside a transaction is reported as changed, and is nowhere.
host: { transactional: true }
catalog:
  puppet: |
    file { '/var/lib/state': content => 'ready' }
steps:
  - apply
  - expect: { findings: [drift: /var/lib/state], resources: { "File[/var/lib/state]": changed } }
  - reboot
expect: { findings: [lost-change: /var/lib/state], files: { /var/lib/state: null } }
variants:
  fixed:
    steps:
      - apply: { transaction: outside }
      - reboot
    expect: { findings: [], files: { /var/lib/state: ready } }
