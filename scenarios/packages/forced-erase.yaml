about: Erasing with --nodeps leaves a package without what it requires.
repos:
  base:
    app-1.0-1: { requires: [lib] }
    lib-1.0-1:
host:
  installed: [app-1.0-1, lib-1.0-1]
steps:
  - run: rpm -e --nodeps lib
expect:
  findings: [broken-rpmdb: app]
variants:
  fixed:
    steps:
      - run: rpm -e app lib
    expect: { findings: [], absent: [app, lib] }
