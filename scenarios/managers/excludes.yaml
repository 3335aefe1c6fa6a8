about: An excluded package is left out of an upgrade, and dnf5 rejects the option that lifts the exclusion.
tags: [managers]
repos:
  base:
    db-1.0-1:
    db-2.0-1:
    app-1.0-1:
    app-2.0-1:
host:
  installed: [db-1.0-1, app-1.0-1]
  config: { excludepkgs: d* }
steps:
  - run: dnf -y upgrade
  - expect: { installed: [db-1.0-1, app-2.0-1] }
  - run: dnf -y upgrade --disableexcludes=main; echo $? > /srv/code
  - run: dnf -y upgrade --setopt=disable_excludes=main
expect:
  installed: [db-2.0-1]
  files: { /srv/code: "0\n" }
variants:
  dnf5:
    host: { manager: dnf5 }
    expect:
      installed: [db-2.0-1]
      files: { /srv/code: "2\n" }
