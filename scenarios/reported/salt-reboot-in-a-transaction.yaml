about: A reboot that a state asks for inside the transaction is ignored, and the snapshot stays pending.
source: https://github.com/uyuni-project/uyuni-docs/issues/1843
repos:
  base:
    tool-1.0-1:
host: { transactional: true }
catalog:
  salt: |
    tool: pkg.installed
    reboot:
      cmd.run:
        - onchanges: [pkg: tool]
steps: [apply]
expect:
  findings: [reboot-pending]
  reboots: 0
variants:
  fixed:
    catalog:
      salt: "tool: pkg.installed"
    steps: [apply: { activate: true }]
    expect:
      installed: [tool-1.0-1]
      reboots: 1
