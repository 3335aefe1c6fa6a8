about: Two packages with different content at one path pass the solver, and the whole transaction is refused.
tags: [managers]
repos:
  base:
    vim-9.0-1: { files: { /usr/bin/editor: vim } }
    nano-7.0-1: { files: { /usr/bin/editor: nano } }
    tool-1.0-1:
host:
  installed: [vim-9.0-1]
steps:
  - run: dnf -y install nano tool; echo $? > /srv/code
expect:
  absent: [nano, tool]
  files: { /srv/code: "1\n", /usr/bin/editor: vim }
variants:
  zypper:
    host: { manager: zypper }
    steps:
      - run: zypper -n install nano tool; echo $? > /srv/code
    expect:
      absent: [nano, tool]
      files: { /srv/code: "8\n", /usr/bin/editor: vim }
