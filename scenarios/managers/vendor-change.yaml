about: dnf takes an update from another vendor, and zypper only when it is allowed to.
tags: [managers]
repos:
  base:
    app-1.0-1: { vendor: Example }
    app-2.0-1: { vendor: Other }
host:
  installed: [app-1.0-1]
steps:
  - run: dnf -y upgrade
expect:
  installed: [app-2.0-1]
variants:
  dnf5-forbidden:
    host: { manager: dnf5, config: { allow_vendor_change: false } }
    steps:
      - run: dnf -y upgrade
      - expect: { installed: [app-1.0-1] }
      - run: dnf -y upgrade --allow-vendor-change
  zypper:
    host: { manager: zypper }
    steps:
      - run: zypper -n update
      - expect: { installed: [app-1.0-1] }
      - run: zypper -n update --allow-vendor-change
