about: A transaction without --drop-if-no-change always leaves a snapshot, so a reboot that waits for one never rests.
host: { transactional: true }
catalog:
  puppet: |
    exec { '/usr/sbin/transactional-update -n run touch /opt/tuned': }
    -> exec { '/usr/sbin/reboot': onlyif => '/usr/bin/test -e /run/reboot-needed' }
steps:
  - settle: { transaction: outside }
expect: { findings: [reboot-loop] }
variants:
  fixed:
    catalog:
      puppet: |
        exec { '/usr/sbin/transactional-update -n -d run touch /opt/tuned': }
        -> exec { '/usr/sbin/reboot': onlyif => '/usr/bin/test -e /run/reboot-needed' }
    expect: { findings: [], reboots: 0 }
