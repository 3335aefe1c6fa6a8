about: Of several providers, the one that is recommended wins, and otherwise the first by name.
tags: [managers]
repos:
  base:
    postfix-3.0-1: { provides: [mta] }
    exim-4.0-1: { provides: [mta] }
    cron-1.0-1: { requires: [mta] }
    mailer-1.0-1: { requires: [mta], recommends: [postfix] }
steps:
  - run: dnf -y install cron
  - expect: { installed: [exim-4.0-1], absent: [postfix] }
  - run: dnf -y remove cron && dnf -y install mailer
expect:
  installed: [postfix-3.0-1]
  absent: [exim]
