about: A recommended package comes along if it can, and one that can't be installed is no error.
tags: [managers]
repos:
  base:
    app-1.0-1: { recommends: [docs, broken, nothing] }
    docs-1.0-1:
    broken-1.0-1: { requires: [nothing] }
steps:
  - run: dnf -y install app
expect:
  installed: [app-1.0-1, docs-1.0-1]
  absent: [broken]
variants:
  switched-off:
    host: { config: { install_weak_deps: false } }
    expect:
      installed: [app-1.0-1]
      absent: [docs, broken]
