about: What the host starts with counts as installed by hand, so removing a package cleans up only what zypper pulled in.
repos:
  base:
    app-1.0-1: { requires: [kept, pulled] }
    kept-1.0-1:
    pulled-1.0-1:
host:
  manager: zypper
  installed: [kept-1.0-1]
steps:
  - run: zypper -n install app
  - run: zypper -n remove --clean-deps app
expect:
  installed: [kept-1.0-1]
  absent: [app, pulled]
