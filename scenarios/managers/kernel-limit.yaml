about: A fourth kernel pushes out the oldest that isn't running; zypper keeps them all.
tags: [managers]
repos:
  base:
    kernel-6.1-1.x86_64: { installonly: true }
    kernel-6.2-1.x86_64: { installonly: true }
    kernel-6.3-1.x86_64: { installonly: true }
    kernel-6.4-1.x86_64: { installonly: true }
host:
  installed: [kernel-6.1-1.x86_64, kernel-6.2-1.x86_64, kernel-6.3-1.x86_64]
  booted: kernel-6.1-1.x86_64
steps:
  - run: dnf -y upgrade
expect:
  findings: [reboot-pending]
  installed: [kernel-6.1-1, kernel-6.3-1, kernel-6.4-1]
  count: { install kernel: 1, erase kernel: 1 }
variants:
  dnf5:
    host: { manager: dnf5 }
  zypper:
    host: { manager: zypper }
    steps:
      - run: zypper -n update
    expect:
      findings: [reboot-pending]
      count: { install kernel: 1, erase kernel: 0 }
