about: Packages may share a file only if it is the same in both, and it stays until the last of them goes.
tags: [host]
repos:
  base:
    one-1-1: { files: { /opt/shared/data: same } }
    twin-1-1: { files: { /opt/shared/data: same } }
    rival-1-1: { files: { /opt/shared/data: other } }
    blocked-1-1: { files: { /opt/shared: a file where a folder is } }
steps:
  - run: "! dnf -y install one rival"
  - run: dnf -y install one twin
  - run: "! dnf -y install rival"
  - run: rpm -e one && test -e /opt/shared/data
  - run: rpm -e twin && test ! -e /opt/shared/data && test -d /opt/shared
  - run: "! dnf -y install blocked"
expect:
  absent: [one, twin, rival, blocked]
  count: { install one: 1, install rival: 0 }
