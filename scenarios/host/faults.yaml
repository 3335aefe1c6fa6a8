about: Each fault holds for one step, and stops only what needs the lock, the repo or room on the disk.
tags: [host]
repos:
  base:
    app-1.0-1: { files: { /opt/app: x } }
    old-1.0-1:
host:
  installed: [old-1.0-1]
steps:
  - fault: { lock: held }
  - run: rpm -q old && ! rpm -e old && ! dnf -y install app
  - fault: { repo: down }
  - run: "! dnf -y install app && rpm -e old"
  - fault: { disk: full }
  - run: "! dnf -y install app && ! echo text > /srv/file"
  - run: dnf -y install app
expect:
  order: [erase old, install app]
  files: { /srv/file: "" }
