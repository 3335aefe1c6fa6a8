about: Under yum a lock hid the new version from Salt's wildcard; dnf lists it, so update_holds unlocks, upgrades and locks again.
source: https://github.com/saltstack/salt/issues/44696
repos:
  base:
    net-1:0.9-1:
    net-1:0.9-2:
    python3-dnf-plugin-versionlock-4-1:
host:
  installed: ["net-1:0.9-1", python3-dnf-plugin-versionlock-4-1]
  locks: [net]
catalog:
  salt: |
    net:
      pkg.installed:
        - version: "1:0.9-2*"
        - hold: true
        - update_holds: true
steps: [apply]
expect:
  installed: ["net-1:0.9-2"]
