about: dnf5 finds a package by the name of a program in it, where dnf 4 needs the path.
tags: [managers]
repos:
  base:
    bind-utils-9.0-1: { files: { /usr/bin/dig: dig } }
steps:
  - run: dnf -y install dig; echo $? > /srv/code
  - run: dnf -y install /usr/bin/dig
expect:
  installed: [bind-utils-9.0-1]
  files: { /srv/code: "1\n" }
variants:
  dnf5:
    host: { manager: dnf5 }
    expect:
      installed: [bind-utils-9.0-1]
      files: { /srv/code: "0\n" }
