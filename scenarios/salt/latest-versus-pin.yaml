about: Salt reads the packages anew after each call, so latest and a pin undo each other inside every run, and all states are true.
repos:
  base:
    app-1.0-1: { requires: [lib = 1.0] }
    app-2.0-1: { requires: [lib = 2.0] }
    lib-1.0-1:
    lib-2.0-1:
host:
  installed: [app-1.0-1, lib-1.0-1]
catalog:
  salt: |
    app: pkg.latest
    lib:
      pkg.installed:
        - version: 1.0-1
expect:
  findings: [flapping]
  resources: { "pkg.latest[app]": changed, "pkg.installed[lib]": changed }
variants:
  zypper:
    about: zypper won't take app down with lib, so the pin fails.
    host: { manager: zypper }
    expect:
      findings: [failure: "pkg.installed[lib]", collateral]
      installed: [app-2.0-1, lib-2.0-1]
