about: When the newest build can't be installed, dnf 4 takes an older one; with best, the default of dnf5, it fails.
tags: [managers]
repos:
  base:
    app-1.0-1:
    app-2.0-1: { requires: [nothing] }
steps:
  - run: dnf -y install app
expect:
  installed: [app-1.0-1]
variants:
  switched-on:
    host: { config: { best: true } }
    expect: { findings: [failure], absent: [app] }
  dnf5:
    host: { manager: dnf5 }
    steps:
      - run: dnf -y install app; echo $? > /srv/code
      - run: dnf -y install --nobest app
    expect:
      installed: [app-1.0-1]
      files: { /srv/code: "1\n" }
