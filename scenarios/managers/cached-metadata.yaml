about: dnf doesn't see a new package until its cache expires; zypper looks at a local repo each time.
tags: [managers]
repos:
  base:
    app-1.0-1:
steps:
  - run: dnf -y install app
  - publish: { base: { app-2.0-1: {} } }
  - run: dnf -y upgrade
  - expect: { installed: [app-1.0-1] }
  - run: dnf -y upgrade --refresh
expect:
  installed: [app-2.0-1]
variants:
  dnf5:
    host: { manager: dnf5 }
  zypper:
    host: { manager: zypper }
    steps:
      - run: zypper -n install app
      - publish: { base: { app-2.0-1: {} } }
      - run: zypper -n update
