about: A service goes on running when its package is erased, and can be stopped but not started.
tags: [host]
repos:
  base:
    web-1.0-1: { services: [web] }
host:
  installed: [web-1.0-1]
  services: { web: { running: true, enabled: true } }
steps:
  - run: rpm -e web && systemctl daemon-reload && systemctl is-active web && ! systemctl restart web
  - run: systemctl stop web && ! systemctl start web
  - reboot
expect:
  count: { stop web: 1, start web: 0 }
