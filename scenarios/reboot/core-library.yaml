about: An update that needs a reboot gets one only if the catalog asks the package manager about it.
repos:
  base:
    core-1.0-1: { needs-reboot: true }
    core-1.1-1: { needs-reboot: true }
host:
  installed: [core-1.0-1]
catalog:
  puppet: |
    package { 'core': ensure => latest }
expect:
  findings: [reboot-pending: core]
  reboots: 0
variants:
  fixed:
    catalog:
      append: |
        exec { 'reboot': path => '/usr/bin:/usr/sbin', unless => 'needs-restarting -r', require => Package['core'] }
    expect: { findings: [], reboots: 1, order: [upgrade core, exec reboot, reboot] }
