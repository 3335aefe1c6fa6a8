about: While another zypper holds the lock, `latest` can't even ask for updates. The next run recovers.
source: https://github.com/voxpupuli/puppet-zypprepo/issues/12
repos:
  base: { tool-1.0-1: , tool-1.1-1: }
host:
  manager: zypper
  installed: [tool-1.0-1]
catalog:
  puppet: |
    package { 'tool': ensure => latest }
steps:
  - fault: { lock: held }
  - apply
  - expect: { resources: { "Package[tool]": failed } }
  - apply
expect:
  findings: [failure: "Package[tool]"]
  installed: [tool-1.1-1]
variants:
  retry:
    catalog:
      append: |
        exec { '/usr/bin/zypper -n refresh': tries => 5, try_sleep => 20, before => Package['tool'] }
    steps:
      - fault: { lock: held, lasting: 30s }
      - apply
    expect:
      installed: [tool-1.1-1]
      count: { exec /usr/bin/zypper -n refresh: 3 }
