about: While another program holds rpm's lock, queries work and a transaction fails.
tags: [managers]
repos:
  base:
    app-1.0-1:
steps:
  - fault: { lock: held }
  - run: dnf list app; echo list $? > /srv/codes; dnf -y install app; echo install $? >> /srv/codes
expect:
  absent: [app]
  files: { /srv/codes: "list 0\ninstall 1\n" }
variants:
  dnf5:
    host: { manager: dnf5 }
  zypper:
    about: While another zypper is at work, every command fails.
    host: { manager: zypper }
    steps:
      - fault: { lock: held }
      - run: zypper search app; echo list $? > /srv/codes; zypper -n install app; echo install $? >> /srv/codes
    expect:
      absent: [app]
      files: { /srv/codes: "list 7\ninstall 7\n" }
