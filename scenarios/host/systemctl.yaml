about: Each verb of systemctl has its own effect and exit code on a stopped, running, masked, failing and unknown unit.
tags: [host]
host:
  services:
    web: {}
    broken: { starts-if: test -e /srv/ready }
steps:
  - run: |
      for verb in is-active is-enabled status reload try-restart stop start start restart try-restart reload \
        reload-or-restart is-active is-failed enable is-enabled 'disable --now' mask is-enabled start try-restart \
        enable disable stop unmask 'enable --now'; do
        systemctl $verb web > /dev/null 2>&1; codes=$codes$?
      done
      printf %s $codes > /srv/web
  - run: |
      for verb in is-active is-failed is-enabled status cat start stop restart try-restart reload enable disable unmask; do
        systemctl $verb nosuch > /dev/null 2>&1; codes=$codes$?
      done
      printf %s $codes > /srv/unknown
  - run: |
      systemctl start broken; failed=$?
      { echo $failed; systemctl is-active broken web.service; systemctl show -p LoadState nosuch; } > /srv/broken
  - run: touch /srv/ready; systemctl start broken; rm /srv/ready; ! systemctl restart broken
expect:
  files:
    /srv/web: "31310000000001000011010000"
    /srv/unknown: "4444155555110"
    /srv/broken: "1\nfailed\nactive\nLoadState=not-found\n"
  order: [start web, restart web, restart web, stop web, start web, start broken, stop broken]
  services:
    web: { running: true, enabled: true, restarts: 2 }
    broken: { running: false }
