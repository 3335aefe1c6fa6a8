about: What follows an immediate reboot is reported as skipped. Older Puppet left it out of the report; this guards today's behaviour.
source: https://github.com/puppetlabs/puppet/pull/1839
repos:
  base:
    kern-1.0-1: { installonly: true }
    kern-2.0-1: { installonly: true }
host:
  installed: [kern-1.0-1]
catalog:
  puppet: |
    package { 'kern': ensure => latest }
    ~> reboot { 'new kernel': }
    -> file { '/etc/after': content => 'x' }
steps:
  - apply
  - expect: { resources: { "File[/etc/after]": skipped } }
  - apply
expect:
  order: [install kern, reboot, write /etc/after]
  reboots: 1
  booted: kern-2.0-1
variants:
  finished:
    catalog:
      append: |
        Reboot <| |> { apply => finished }
    steps: [apply]
    expect:
      order: [install kern, write /etc/after, reboot]
      reboots: 1
