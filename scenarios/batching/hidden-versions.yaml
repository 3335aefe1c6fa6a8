about: No command, of an exec or by hand, is shown a version that the catalog rules out.
repos:
  base:
    lib-1.0-1:
    lib-2.0-1:
    tool-1.0-1:
    tool-2.0-1: { recommends: [telnet] }
    telnet-1.0-1:
host:
  installed: [lib-1.0-1, tool-1.0-1]
commands:
  /usr/bin/patch-day: { exits: [0, 1] }
catalog:
  puppet: |
    package { 'lib': ensure => '1.0-1', provider => yum3 }
    package { 'telnet': ensure => purged, provider => yum3 }
    exec { 'upgrade':
      command => '/usr/bin/dnf -y upgrade || /usr/bin/zypper -n update',
      onlyif  => '/usr/bin/patch-day',
    }
steps:
  - apply
  - run: "! dnf -y install telnet && ! zypper -n install telnet"
expect:
  installed: [lib-1.0-1, tool-2.0-1]
  absent: [telnet]
variants:
  zypper:
    host: { manager: zypper }
