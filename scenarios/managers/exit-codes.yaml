about: The exit codes for an unknown package, a missing answer, the old quiet options and the old verb erase.
tags: [managers]
repos:
  base:
    app-1.0-1:
steps:
  - run: |
      dnf -y install typo; echo unknown $? > /srv/codes
      dnf install app; echo unanswered $? >> /srv/codes
      dnf -y upgrade app; echo not installed $? >> /srv/codes
      dnf -d 0 -e 1 -y install app; echo quiet $? >> /srv/codes
      dnf -y erase app; echo erase $? >> /srv/codes
expect:
  files: { /srv/codes: "unknown 1\nunanswered 1\nnot installed 1\nquiet 0\nerase 0\n" }
variants:
  dnf5:
    host: { manager: dnf5 }
    expect:
      files: { /srv/codes: "unknown 1\nunanswered 1\nnot installed 1\nquiet 2\nerase 2\n" }
