about: dnf 4 crashes after a transaction in which a downgrade obsoletes a build that is also being upgraded.
repos:
  base:
    app-1.0-1: { obsoletes: [lib < 2], requires: [lib >= 2] }
    app-2.0-1:
    app-3.0-1: { obsoletes: [lib < 2], requires: [lib >= 2] }
    lib-1.0-1:
    lib-2.0-1:
host:
  installed: [app-2.0-1, lib-1.0-1]
steps:
  - run: dnf -y downgrade app
expect:
  findings: [failure]
  installed: [app-1.0-1, lib-2.0-1]
variants:
  upgrade:
    steps:
      - run: dnf -y upgrade app
    expect: { findings: [], installed: [app-3.0-1, lib-2.0-1] }
  obsoleted-twice:
    about: It also crashes if an install obsoletes the same build, whose name comes first.
    repos:
      base:
        web-1.0-1: { obsoletes: [lib] }
        web-2.0-1:
        tool-1.0-1: { obsoletes: [lib] }
    host: { installed: [web-2.0-1, lib-1.0-1] }
    steps:
      - run: dnf -y install tool web-1.0-1
    expect: { findings: [failure], installed: [web-1.0-1, tool-1.0-1], absent: [lib] }
