about: The lock and the pin move to a new build, which dnf's cached metadata doesn't list yet.
source: https://github.com/voxpupuli/puppet-yum/issues/185
repos:
  base: { agent-1.0-1: }
catalog:
  puppet: |
    file { '/etc/dnf/plugins/versionlock.list': content => "agent-0:1.0-1.*\n" }
    -> package { 'agent': ensure => '1.0-1' }
steps:
  - apply
  - publish: { base: { agent-1.1-1: } }
  - apply:
      catalog:
        puppet: |
          file { '/etc/dnf/plugins/versionlock.list': content => "agent-0:1.1-1.*\n" }
          -> package { 'agent': ensure => '1.1-1' }
expect:
  findings: [failure: "Package[agent]"]
  installed: [agent-1.0-1]
variants:
  fixed:
    steps:
      - apply
      - publish: { base: { agent-1.1-1: } }
      - apply:
          catalog:
            puppet: |
              file { '/etc/dnf/plugins/versionlock.list': content => "agent-0:1.1-1.*\n" }
              ~> exec { '/usr/bin/dnf clean all': refreshonly => true }
              -> package { 'agent': ensure => '1.1-1' }
    expect:
      installed: [agent-1.1-1]
