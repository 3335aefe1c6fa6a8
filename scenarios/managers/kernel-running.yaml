about: The running kernel can't be removed, and an older one can.
tags: [managers]
repos:
  base:
    kernel-6.1-1.x86_64: { installonly: true }
    kernel-6.2-1.x86_64: { installonly: true }
host:
  installed: [kernel-6.1-1.x86_64, kernel-6.2-1.x86_64]
steps:
  - run: dnf -y remove kernel; echo $? > /srv/code
  - run: dnf -y remove kernel-6.1
expect:
  installed: [kernel-6.2-1]
  count: { erase kernel: 1 }
  files: { /srv/code: "1\n" }
