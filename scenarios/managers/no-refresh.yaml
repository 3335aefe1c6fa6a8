about: zypper sees a published update at once, unless it is told not to refresh.
repos:
  base: { app-1.0-1: }
host:
  manager: zypper
steps:
  - run: zypper -n install app
  - publish: { base: { app-2.0-1: } }
  - run: zypper -n --no-refresh update
  - expect: { installed: [app-1.0-1] }
  - run: zypper -n update
expect:
  installed: [app-2.0-1]
