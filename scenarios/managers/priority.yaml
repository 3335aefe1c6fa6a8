about: The repo with the better priority wins over a newer version, unless that version is named.
tags: [managers]
repos:
  base:
    app-2.0-1:
  site:
    app-1.0-1:
host:
  repos: { site: { priority: 10 } }
steps:
  - run: dnf -y install app && dnf -y upgrade
  - expect: { installed: [app-1.0-1] }
  - run: dnf -y install app-2.0
expect:
  installed: [app-2.0-1]
variants:
  zypper:
    host: { manager: zypper }
    steps:
      - run: zypper -n install app && zypper -n update
      - expect: { installed: [app-1.0-1] }
      - run: zypper -n install app=2.0
