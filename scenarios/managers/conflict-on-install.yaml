about: A package that conflicts with an installed one is refused, until erasing is allowed.
tags: [managers]
repos:
  base:
    sendmail-8.0-1:
    postfix-3.0-1: { conflicts: [sendmail] }
host:
  installed: [sendmail-8.0-1]
steps:
  - run: dnf -y install postfix; echo $? > /srv/code
  - expect: { absent: [postfix], files: { /srv/code: "1\n" } }
  - run: dnf -y install --allowerasing postfix
expect:
  installed: [postfix-3.0-1]
  absent: [sendmail]
variants:
  zypper:
    host: { manager: zypper }
    steps:
      - run: zypper -n install postfix; echo $? > /srv/code
      - expect: { absent: [postfix], files: { /srv/code: "4\n" } }
      - run: zypper -n install --force-resolution postfix
