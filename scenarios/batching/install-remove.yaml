about: "`install-remove` is all or nothing, and its exit code says which, although that of `dnf shell` doesn't."
repos:
  base:
    old-1.0-1:
    new-1.0-1:
    new-2.0-1: { requires: [nowhere] }
host:
  installed: [old-1.0-1]
steps:
  - run: "! dnf -y install-remove ~old unknown && ! dnf -q -y install-remove ~old new-2.0-1"
  - expect: { installed: [old] }
  - run: dnf -y install-remove ~old new
expect:
  installed: [new-1.0-1]
  absent: [old]
variants:
  dependants-on-dnf5:
    repos:
      base: { user-1.0-1: { requires: [old] }, user-2.0-1: }
    host: { manager: dnf5, installed: [old-1.0-1, user-1.0-1] }
    steps:
      - run: "! dnf -y install-remove ~old"
      - run: dnf -y install-remove --allowerasing ~old
    expect:
      findings: [collateral: user]
      absent: [old, user]
