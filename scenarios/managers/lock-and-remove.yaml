about: A dnf lock doesn't keep a package from being removed, and a zypper lock does.
tags: [managers]
repos:
  base:
    app-1.0-1:
host:
  installed: [app-1.0-1]
  locks: [app-1.0-1]
steps:
  - run: dnf -y remove app
expect:
  absent: [app]
variants:
  zypper:
    host: { manager: zypper }
    steps:
      - run: zypper -n remove app; echo $? > /srv/code
    expect:
      installed: [app-1.0-1]
      files: { /srv/code: "4\n" }
