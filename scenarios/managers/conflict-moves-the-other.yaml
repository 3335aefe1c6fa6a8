about: A conflict with old versions only is solved by upgrading the other package.
tags: [managers]
repos:
  base:
    plugin-1.0-1:
    plugin-2.0-1:
    app-2.0-1: { conflicts: [plugin < 2] }
host:
  installed: [plugin-1.0-1]
steps:
  - run: dnf -y install app
expect:
  installed: [app-2.0-1, plugin-2.0-1]
