about: dnf 4 counts a successor under another name as an update, and dnf5 doesn't.
tags: [managers]
repos:
  base:
    oldlib-1.0-1:
    newlib-2.0-1: { obsoletes: [oldlib < 2] }
host:
  installed: [oldlib-1.0-1]
steps:
  - run: dnf list --obsoletes | grep -q newlib; echo $? > /srv/listed
  - run: dnf check-update; echo $? > /srv/code
expect:
  files: { /srv/listed: "0\n", /srv/code: "100\n" }
variants:
  dnf5:
    host: { manager: dnf5 }
    expect:
      files: { /srv/listed: "0\n", /srv/code: "0\n" }
