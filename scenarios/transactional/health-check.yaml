about: When the health check fails on a new snapshot, the host boots the last good one.
repos:
  base:
    web-1-1: { services: [web] }
    web-2-1: { services: [web], files: { /usr/share/web/broken: "" } }
host:
  transactional: true
  installed: [web-1-1]
  services: { web: { running: true, enabled: true, starts-if: test ! -e /usr/share/web/broken -a ! -e /var/full } }
  health-check: systemctl is-active web
steps:
  - run: transactional-update -n up reboot
expect:
  findings: [lost-change: web]
  reboots: 2
  services: { web: { running: true, loaded: web-1-1 } }
variants:
  on-a-good-snapshot:
    about: On a snapshot that is known to be good it reboots once more, and then stops the services.
    host: { health-check: test ! -e /var/unwell }
    steps:
      - run: touch /var/unwell; reboot
    expect:
      findings: []
      reboots: 2
      services: { web: { running: false } }
