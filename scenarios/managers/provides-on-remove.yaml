about: dnf 4 removes a package by what it provides; dnf5 finds no match and exits 0.
tags: [managers]
repos:
  base:
    postfix-3.0-1: { provides: [mta] }
steps:
  - run: dnf -y install mta
  - expect: { installed: [postfix-3.0-1] }
  - run: dnf -y remove mta
expect:
  absent: [postfix]
variants:
  dnf5:
    host: { manager: dnf5 }
    expect: { installed: [postfix-3.0-1] }
