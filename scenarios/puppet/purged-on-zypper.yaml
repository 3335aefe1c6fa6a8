about: The zypper provider can't purge, and Puppet refuses the whole catalog for it.
host: { manager: zypper }
catalog:
  puppet: |
    file { '/etc/motd': content => 'x' }
    package { 'telnet': ensure => purged }
steps: [apply]
expect:
  findings: [failure]
  count: { write /etc/motd: 0 }
