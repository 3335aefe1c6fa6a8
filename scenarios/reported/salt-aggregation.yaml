about: Aggregation upgrades app from another state, so the service that watches app's own state sees no change and keeps running the old build.
source: https://github.com/saltstack/salt/issues/47628
repos:
  base:
    tool-1.0-1:
    app-1.0-1: { services: [app] }
    app-2.0-1: { services: [app] }
host:
  installed: [app-1.0-1]
  services: { app: { running: true } }
catalog:
  salt: |
    tools:
      pkg.latest:
        - pkgs: [tool]
        - aggregate: true
    app:
      pkg.latest: []
      service.running:
        - watch: [pkg: app]
steps: [apply]
expect:
  findings: [stale-service]
  installed: [tool-1.0-1, app-2.0-1]
variants:
  fixed:
    catalog:
      append: "extend: { tools: { pkg.latest: [aggregate: false] } }"
    expect:
      order: [upgrade app, restart app]
