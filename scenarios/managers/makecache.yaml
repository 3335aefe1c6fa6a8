about: dnf makecache reads a repo again although its cache has not expired.
tags: [managers]
repos:
  base:
    app-1.0-1:
steps:
  - run: dnf -y install app
  - publish: { base: { app-2.0-1: {} } }
  - run: dnf makecache
  - run: dnf -y upgrade
expect:
  installed: [app-2.0-1]
