about: Over salt-ssh neither side can install, since outside the root is read-only and inside Salt's own files are hidden.
source: https://github.com/uyuni-project/uyuni-rfc/pull/93
repos:
  base:
    tool-1.0-1:
host: { transactional: true }
catalog:
  salt: "tool: pkg.installed"
steps:
  - apply: { transport: ssh, transaction: outside }
  - apply: { transport: ssh }
expect:
  findings: [failure: "pkg.installed[tool]", failure: catalog]
  absent: [tool]
variants:
  fixed:
    steps: [apply: { transport: ssh, staging: /var/cache/salt-ssh, activate: true }]
    expect:
      installed: [tool-1.0-1]
