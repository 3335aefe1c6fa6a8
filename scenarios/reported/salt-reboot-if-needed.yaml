about: A reboot state that asks only for the packages' hints overlooks the pending snapshot, so tool never goes live.
source: https://github.com/uyuni-project/uyuni/pull/10834
repos:
  base:
    tool-1.0-1:
host: { transactional: true }
steps:
  - apply: { catalog: { salt: "tool: pkg.installed" } }
  - apply:
      transaction: outside
      catalog:
        salt: |
          system.reboot:
            module.run:
              - onlyif: test -f /boot/do_purge_kernels
expect:
  findings: [reboot-pending]
  reboots: 0
variants:
  fixed:
    steps:
      - apply: { catalog: { salt: "tool: pkg.installed" } }
      - apply:
          transaction: outside
          catalog:
            salt: |
              system.reboot:
                module.run:
                  - onlyif: snapper --no-dbus list --columns number | grep -q +
    expect:
      installed: [tool-1.0-1]
      reboots: 1
