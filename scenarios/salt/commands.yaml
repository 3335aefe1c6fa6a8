about: A command is retried, a slow one is cut off by its timeout, and module.run reboots once something has changed.
commands:
  /usr/bin/db-sync: { exits: [1, 0] }
  /usr/bin/reindex: { takes: 400s }
catalog:
  salt: |
    /usr/bin/db-sync:
      cmd.run:
        - retry: { attempts: 3, interval: 60 }
        - onlyif: test -d /srv
        - unless: [test -d /srv, test -e /srv/done]
    /usr/bin/reindex:
      cmd.run:
        - timeout: 300
    reboot:
      module.run:
        - name: system.reboot
        - onchanges: [cmd: /usr/bin/db-sync]
steps: [apply]
expect:
  findings: [timeout: "cmd.run[/usr/bin/reindex]"]
  count: { exec /usr/bin/db-sync: 2 }
  reboots: 1
