about: A transaction sees nothing of /var, /home, /srv and /usr/local, and what a package puts there never shows.
repos:
  base:
    app-1-1:
      files: { /usr/share/app: a, /opt/app: a, /var/lib/app/data: a, /srv/app: a, /usr/local/bin/app: a }
host:
  transactional: true
  files: { /var/lib/live: "", /home/live: "", /tmp/live: "", /var/tmp/live: "", /var/cache/live: "", /root/live: "" }
steps:
  - run: >-
      transactional-update -n -d run sh -c
      '! test -e /var/lib/live -o -e /home/live -o -e /tmp/live -o -e /var/tmp/live && cat /var/cache/live /root/live'
  - run: transactional-update -n pkg in app
  - expect: { files: { /opt/app: a, /usr/share/app: null } }
  - reboot
expect:
  findings: [lost-change: /var/lib/app/data, lost-change: /srv/app, lost-change: /usr/local/bin/app]
  installed: [app]
  files: { /usr/share/app: a, /var/lib/app/data: null, /srv/app: null, /usr/local/bin/app: null }
