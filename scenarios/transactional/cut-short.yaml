about: A transaction that is killed or times out leaves the default snapshot as it was.
repos:
  base: { lib-1-1: , app-1-1: { requires: [lib] } }
host: { transactional: 4 }
commands:
  /usr/local/bin/migrate: { takes: 400s }
catalog:
  puppet: |
    exec { '/usr/sbin/transactional-update -n run /usr/local/bin/migrate': }
steps:
  - fault: { kill: install lib }
  - run: transactional-update -n pkg in app
  - apply: { transaction: outside }
expect: { findings: [failure, timeout], absent: [lib, app], files: { /run/reboot-needed: null } }
