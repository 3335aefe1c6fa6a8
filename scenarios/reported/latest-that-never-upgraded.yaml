about: "`latest` upgrades. Older Puppet called `install`, which early dnf ignored for an installed package; this guards today's behaviour."
source: https://github.com/puppetlabs/puppet/pull/5318
repos:
  base: { mon-1.0-1: , mon-1.0-2: }
host:
  installed: [mon-1.0-1]
catalog:
  puppet: |
    package { 'mon': ensure => latest }
expect:
  installed: [mon-1.0-2]
  resources: { "Package[mon]": unchanged }
