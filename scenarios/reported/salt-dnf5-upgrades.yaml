about: dnf5 took Salt's old query for upgrades as a package's name and listed none; Salt 3007 asks with an option.
source: https://github.com/saltstack/salt/issues/67743
repos:
  base:
    lib-1.0-1:
    lib-1.1-1:
host:
  manager: dnf5
  installed: [lib-1.0-1]
catalog:
  salt: "patched: pkg.uptodate"
steps: [apply]
expect:
  installed: [lib-1.1-1]
