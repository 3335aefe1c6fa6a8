about: The marker that guards a reboot lies in /run, which the reboot clears.
catalog:
  puppet: |
    exec { 'first boot': command => 'touch /run/rebooted && reboot', creates => '/run/rebooted', path => '/usr/bin:/usr/sbin' }
expect:
  findings: [reboot-loop: "Exec[first boot]"]
variants:
  fixed:
    catalog:
      puppet: |
        exec { 'first boot': command => 'touch /var/rebooted && reboot', creates => '/var/rebooted', path => '/usr/bin:/usr/sbin' }
    expect: { findings: [], reboots: 1 }
