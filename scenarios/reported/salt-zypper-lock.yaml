about: While another zypper holds the lock, Salt waits until the orchestrator gives up; the next run goes through.
source: https://github.com/saltstack/salt/issues/66595
repos:
  base:
    tool-1.0-1:
host: { manager: zypper }
catalog:
  salt: "tool: pkg.latest"
steps:
  - fault: { lock: held }
  - apply: { deadline: 10m }
  - apply
expect:
  findings: [timeout: "pkg.latest[tool]"]
  installed: [tool-1.0-1]
