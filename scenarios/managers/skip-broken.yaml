about: On dnf 4, --skip-broken also skips names that match nothing; dnf5 has a second option for those.
tags: [managers]
repos:
  base:
    app-1.0-1:
    broken-1.0-1: { requires: [nothing] }
steps:
  - run: dnf -y install --skip-broken app broken typo
expect:
  installed: [app-1.0-1]
  absent: [broken]
variants:
  dnf5:
    host: { manager: dnf5 }
    steps:
      - run: dnf -y install --skip-broken app broken typo; echo $? > /srv/code
      - run: dnf -y install --skip-broken --skip-unavailable app broken typo
    expect:
      installed: [app-1.0-1]
      absent: [broken]
      files: { /srv/code: "1\n" }
