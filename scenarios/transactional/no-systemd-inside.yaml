about: A scriptlet learns from its environment that it is in a transaction, where systemctl restarts nothing.
repos:
  base:
    web-1-1: { services: [web] }
    web-2-1:
      services: [web]
      scripts:
        post: |
          printf '%s %s %s' $TRANSACTIONAL_UPDATE $TRANSACTIONAL_UPDATE_ROOT $DISABLE_RESTART_ON_UPDATE > /opt/seen
          ! test -e /run/systemd/system && systemctl try-restart web && systemctl enable web
host:
  transactional: true
  installed: [web-1-1]
  services: { web: { running: true } }
steps:
  - run: transactional-update -n up
  - expect:
      findings: [reboot-pending: web]
      services: { web: { running: true, loaded: web-1-1, restarts: 0 } }
      files: { /opt/seen: true /.snapshots/2/snapshot yes }
  - run: "! systemctl is-enabled web"
  - reboot
expect:
  services: { web: { running: true, loaded: web-2-1 } }
