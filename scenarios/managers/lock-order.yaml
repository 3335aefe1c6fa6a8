about: zypper keeps its locks sorted by name, and numbers them so.
repos:
  base: { app-1.0-1: , app-2.0-1: , web-1.0-1: , web-2.0-1: }
host:
  manager: zypper
  installed: [app-1.0-1, web-1.0-1]
  locks: [web]
steps:
  - run: zypper addlock app && zypper removelock 1
  - run: zypper -n update
expect:
  installed: [app-2.0-1, web-1.0-1]
