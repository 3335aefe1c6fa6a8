about: dnf5 rejects the options that Puppet 8 passes. No image pairs those two, so a step types its line; OpenVox leaves them out.
source: https://github.com/puppetlabs/puppet/issues/9506
repos:
  base: { tool-1.0-1: }
host: { manager: dnf5 }
catalog:
  puppet: |
    package { 'tool': ensure => installed }
steps:
  - run: dnf -d 0 -e 1 -y install tool; test $? = 2
  - expect: { absent: [tool] }
  - apply
expect:
  installed: [tool]
variants:
  dnf4:
    host: { manager: dnf }
    steps: [apply]
