about: A disabled repo counts only for the command that enables it.
tags: [managers]
repos:
  base:
    app-1.0-1:
  testing:
    app-2.0-1:
host:
  repos: { testing: { enabled: false } }
steps:
  - run: dnf -y install app
  - expect: { installed: [app-1.0-1] }
  - run: dnf -y upgrade --enablerepo=testing
expect:
  installed: [app-2.0-1]
