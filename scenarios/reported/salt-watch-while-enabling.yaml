about: A dry run predicts a restart, but the real run only enables the service, since a state with changes of its own doesn't react to watch.
source: https://github.com/saltstack/salt/issues/59688
repos:
  base:
    app-1.0-1:
      services: [app]
      files: { /etc/app.conf: { content: "port=80\n", config: noreplace } }
host:
  installed: [app-1.0-1]
  services: { app: { running: true } }
catalog:
  salt: |
    /etc/app.conf:
      file.managed:
        - contents: port=8080
    app:
      service.running:
        - enable: true
        - watch: [file: /etc/app.conf]
steps: [apply: { noop: true }, apply]
expect:
  findings: [stale-service]
  services: { app: { enabled: true, restarts: 0 } }
variants:
  fixed:
    about: A listener reacts whatever the state itself did.
    catalog:
      append: "extend: { app: { service.running: [listen: [file: /etc/app.conf]] } }"
    steps: [apply]
    expect:
      services: { app: { enabled: true, restarts: 1 } }
