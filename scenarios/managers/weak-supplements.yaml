about: A package that supplements two others comes with the second of them.
tags: [managers]
repos:
  base:
    app-1.0-1:
    french-1.0-1:
    app-french-1.0-1: { supplements: [(app and french)] }
steps:
  - run: dnf -y install app
  - expect: { absent: [app-french] }
  - run: dnf -y install french
expect:
  installed: [app-french-1.0-1]
