about: A pin without a release matches any release. Older Puppet missed that under zypper; this guards today's behaviour.
source: https://github.com/puppetlabs/puppet/pull/8252
repos:
  base: { tool-1.4-3: }
host:
  manager: zypper
  installed: [tool-1.4-3]
catalog:
  puppet: |
    package { 'tool': ensure => '1.4' }
expect:
  resources: { "Package[tool]": unchanged }
variants:
  dnf:
    host: { manager: dnf }
