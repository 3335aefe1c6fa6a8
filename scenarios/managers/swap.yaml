about: One transaction exchanges two providers, and what needs either of them stays.
tags: [managers]
repos:
  base:
    sendmail-8.0-1: { provides: [mta] }
    postfix-3.0-1: { provides: [mta], conflicts: [sendmail] }
    cron-1.0-1: { requires: [mta] }
host:
  installed: [sendmail-8.0-1, cron-1.0-1]
steps:
  - run: dnf -y swap sendmail postfix
expect:
  installed: [postfix-3.0-1, cron-1.0-1]
  absent: [sendmail]
variants:
  dnf5:
    host: { manager: dnf5 }
