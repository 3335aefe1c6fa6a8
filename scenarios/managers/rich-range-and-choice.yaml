about: A range picks the newest build inside it, and an installed alternative is enough.
tags: [managers]
repos:
  base:
    app-1.0-1: { requires: [(lib >= 1 with lib < 3), (mysql or postgres)] }
    lib-1.0-1:
    lib-2.0-1:
    lib-3.0-1:
    mysql-8.0-1:
    postgres-16.0-1:
host:
  installed: [postgres-16.0-1]
steps:
  - run: dnf -y install app
expect:
  installed: [app-1.0-1, lib-2.0-1]
  absent: [mysql]
