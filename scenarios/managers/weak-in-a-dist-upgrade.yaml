about: zypper's dist-upgrade leaves out what the installed packages already lacked, unless it is given --recommends.
repos:
  base:
    app-1.0-1:
    extras-1.0-1: { supplements: [app] }
host:
  manager: zypper
  installed: [app-1.0-1]
steps:
  - run: zypper -n dup
  - expect: { absent: [extras] }
  - run: zypper -n dup --recommends
expect:
  installed: [extras-1.0-1]
