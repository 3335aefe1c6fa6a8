about: A failed pre scriptlet keeps its own package out, and the rest of the transaction goes on.
tags: [managers]
repos:
  base:
    app-1.0-1: { scripts: { pre: exit 1 } }
    tool-1.0-1:
steps:
  - run: dnf -y install app tool
expect:
  findings: [failure]
  installed: [tool-1.0-1]
  absent: [app]
variants:
  dnf5:
    host: { manager: dnf5 }
