about: A reboot that is guarded only by packages' hints overlooks a pending snapshot.
source: https://github.com/uyuni-project/uyuni/pull/10834
tags: [transactional]
repos:
  base: { tool-1-1: }
host: { transactional: true }
catalog:
  puppet: |
    exec { '/usr/sbin/reboot': onlyif => '/usr/bin/any-reboot-hint' }
commands:
  /usr/bin/any-reboot-hint: { exits: [1] }
steps:
  - run: transactional-update -n pkg install tool
  - apply: { transaction: outside }
expect: { findings: [reboot-pending: tool], absent: [tool], reboots: 0 }
variants:
  fixed:
    catalog:
      puppet: |
        exec { '/usr/sbin/reboot':
          onlyif   => 'snapper --no-dbus list --columns number | grep -qF +',
          provider => shell,
        }
    expect: { findings: [], installed: [tool], reboots: 1 }
