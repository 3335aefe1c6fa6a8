about: An epoch beats any version, numbers compare as numbers, a tilde sorts before and a caret after.
tags: [managers]
repos:
  base:
    epoch-9.0-1:
    epoch-1:0.5-1:
    number-1.9-1:
    number-1.10-1:
    tilde-2.0~rc1-1:
    tilde-2.0-1:
    caret-2.0^git1-1:
    caret-2.0-1:
steps:
  - run: dnf -y install epoch number tilde caret
expect:
  installed: ["epoch-1:0.5-1", number-1.10-1, tilde-2.0-1, caret-2.0^git1-1]
variants:
  zypper:
    host: { manager: zypper }
    steps:
      - run: zypper -n install epoch number tilde caret
