about: One transaction installs, upgrades, downgrades and removes, and each package still notifies its subscribers.
repos:
  base:
    web-1.0-1: { services: [web] }
    web-2.0-1: { services: [web] }
    lib-1:1.0-1:
    lib-1:2.0-1:
    tool-1.0-1:
    tool-1.5-1:
    tool-2.0-1:
    sendmail-1.0-1:
    postfix-1.0-1: { conflicts: [sendmail] }
host:
  installed: [web-1.0-1, "lib-1:2.0-1", tool-1.0-1, sendmail-1.0-1]
  services: { web: { running: true } }
catalog:
  puppet: |
    Package { provider => 'yum3' }
    package { 'postfix': ensure => installed }
    package { 'sendmail': ensure => absent }
    package { 'lib': ensure => '1.0' }
    package { 'tool': ensure => '>=1.2 <2.0' }
    package { 'web': ensure => latest }
    ~> service { 'web': ensure => running }
expect:
  installed: [postfix, "lib-1:1.0-1", tool-1.5-1, web-2.0-1]
  absent: [sendmail]
  services: { web: { loaded: web-2.0-1, restarts: 1 } }
variants:
  zypper:
    host: { manager: zypper }
  dnf5:
    host: { manager: dnf5 }
