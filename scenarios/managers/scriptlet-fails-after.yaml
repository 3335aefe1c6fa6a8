about: A failed post scriptlet leaves its package installed; only dnf 4 calls that a success.
tags: [managers]
repos:
  base:
    app-1.0-1: { scripts: { post: exit 1 } }
steps:
  - run: dnf -y install app; echo $? > /srv/code
expect:
  installed: [app-1.0-1]
  files: { /srv/code: "0\n" }
variants:
  dnf5:
    host: { manager: dnf5 }
    expect:
      installed: [app-1.0-1]
      files: { /srv/code: "1\n" }
