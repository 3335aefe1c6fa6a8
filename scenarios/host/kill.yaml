about: A kill ends the agent right after an event, and the next run finds what it left.
tags: [host]
repos:
  base:
    web-1.0-1: { services: [web] }
    old-1.0-1:
host:
  installed: [old-1.0-1]
catalog:
  puppet: |
    package { 'old': ensure => absent }
    -> package { 'web': }
    -> file { '/etc/web.conf': content => 'port=80' }
    -> service { 'web': ensure => running }
    -> exec { '/usr/bin/touch /srv/done': creates => '/srv/done' }
ignore: [failure]
steps:
  - fault: { kill: erase old }
  - apply
  - expect: { absent: [old, web] }
  - fault: { kill: write /etc/web.conf }
  - apply
  - expect: { files: { /etc/web.conf: port=80 }, services: { web: { running: false } } }
  - fault: { kill: start web }
  - apply
  - expect: { services: { web: { running: true } }, files: { /srv/done: null } }
  - fault: { kill: exec /usr/bin/touch /srv/done }
  - apply
  - expect: { files: { /srv/done: null } }
  - apply
expect:
  files: { /srv/done: "" }
