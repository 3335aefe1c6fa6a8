about: The agent's package restarts the service that runs the upgrade, which kills rpm half way.
source: https://github.com/saltstack/salt/issues/46108
repos:
  base:
    agent-1.0-1: { services: [agent] }
    agent-2.0-1: { services: [agent], scripts: { post: systemctl try-restart agent } }
    lib-1.0-1: { requires: [agent] }
    lib-2.0-1: { requires: [agent = 2.0] }
host:
  installed: [agent-1.0-1, lib-1.0-1]
  services: { agent: { running: true } }
catalog:
  puppet: |
    exec { 'package-upgrade': command => '/usr/bin/dnf -y upgrade' }
steps:
  # The run is a process of that service, so it ends with the restart.
  - fault: { kill: restart agent }
  - apply
expect:
  findings: [failure: "Exec[package-upgrade]", broken-rpmdb: agent]
  installed: [agent-1.0-1, agent-2.0-1, lib-1.0-1]
variants:
  fixed:
    repos:
      base:
        agent-2.0-1: { services: [agent] }
    steps:
      - fault: { kill: restart agent }
      - apply
      - run: systemctl restart agent
    expect:
      absent: [agent-1.0-1, lib-1.0-1]
      services: { agent: { loaded: agent-2.0-1 } }
