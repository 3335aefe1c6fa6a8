about: pkg.latest once called a new kernel beside the old ones a failure; Salt 3007 finds it in the list.
source: https://github.com/saltstack/salt/issues/23741
repos:
  base:
    kernel-3.1-1: { installonly: true }
    kernel-3.1-2: { installonly: true }
    kernel-3.1-4: { installonly: true }
    tool-1.0-1:
host:
  installed: [kernel-3.1-1, kernel-3.1-2, tool-1.0-1]
catalog:
  salt: |
    updates:
      pkg.latest:
        - pkgs: [kernel, tool]
steps: [apply]
expect:
  findings: [reboot-pending]
  installed: [kernel-3.1-1, kernel-3.1-2, kernel-3.1-4]
  resources: { "pkg.latest[updates]": changed }
