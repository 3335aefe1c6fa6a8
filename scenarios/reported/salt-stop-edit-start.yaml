about: A stop that comes both before an edit and only after its change is a recursive requisite; prereq says what was meant.
source: https://github.com/saltstack/salt/issues/28086
host:
  services: { mon: { running: true } }
catalog:
  salt: |
    stop:
      service.dead:
        - name: mon
        - onchanges: [file: /etc/mon.conf]
        - require_in: [file: /etc/mon.conf]
    /etc/mon.conf:
      file.managed:
        - contents: level=2
        - unless: grep -q level=2 /etc/mon.conf
        - order: last
        - watch_in: [service: start]
    start:
      service.running:
        - name: mon
steps: [apply]
expect:
  findings: [cycle]
  files: { /etc/mon.conf: null }
variants:
  fixed:
    catalog:
      salt: |
        stop:
          service.dead:
            - name: mon
            - prereq: [file: /etc/mon.conf]
        /etc/mon.conf:
          file.managed:
            - contents: level=2
            - watch_in: [service: start]
        start:
          service.running:
            - name: mon
    steps: [settle]
    expect:
      order: [stop mon, write /etc/mon.conf, start mon]
      count: { stop mon: 1 }
