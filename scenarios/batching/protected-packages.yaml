about: The manager refuses to remove a package that the catalog wants, unless the caller allows it by name.
repos:
  base:
    app-1.0-1: { requires: [lib] }
    lib-1.0-1:
    successor-1.0-1:
host:
  installed: [app-1.0-1, lib-1.0-1]
catalog:
  puppet: |
    package { 'app': ensure => installed }
steps:
  - apply: { batch: true }
  - run: "! dnf -y remove lib"
  - run: "! dnf -y install-remove ~app successor"
  - expect: { installed: [app, lib], absent: [successor] }
  - run: dnf -y install-remove --allow-removal=app ~app successor
expect: &replaced
  installed: [successor, lib]
  absent: [app]
variants:
  zypper:
    host: { manager: zypper }
    steps:
      - apply: { batch: true }
      - run: "! zypper -n remove lib"
      - expect: { installed: [app, lib] }
      - run: zypper -n install-remove --allow-removal app ~app successor
    expect: *replaced
  against-the-catalog-itself:
    catalog:
      append: |
        package { 'lib': ensure => purged }
    steps:
      - settle: { batch: true }
    expect:
      findings: [failure: "Package[lib]"]
      installed: [app, lib]
