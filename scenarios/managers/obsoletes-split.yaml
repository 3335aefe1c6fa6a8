about: When two packages obsolete one, dnf installs both and zypper only one.
tags: [managers]
repos:
  base:
    suite-1.0-1:
    client-2.0-1: { obsoletes: [suite < 2] }
    server-2.0-1: { obsoletes: [suite < 2] }
host:
  installed: [suite-1.0-1]
steps:
  - run: dnf -y upgrade
expect:
  installed: [client-2.0-1, server-2.0-1]
  absent: [suite]
variants:
  zypper:
    about: zypper update takes the first of the two successors.
    host: { manager: zypper }
    steps:
      - run: zypper -n update
    expect:
      installed: [client-2.0-1]
      absent: [suite, server]
