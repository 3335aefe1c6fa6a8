about: With the repo down, dnf fails on the metadata, or with a warm cache on the download.
tags: [managers]
repos:
  base:
    app-1.0-1:
steps:
  - fault: { repo: down }
  - run: dnf check-update; echo cold $? > /srv/codes
  - run: dnf makecache
  - fault: { repo: down }
  - run: dnf check-update; echo warm $? >> /srv/codes; dnf -y install app; echo install $? >> /srv/codes
expect:
  absent: [app]
  files: { /srv/codes: "cold 1\nwarm 0\ninstall 1\n" }
variants:
  dnf5:
    host: { manager: dnf5 }
