about: A reboot clears /run, boots the newest kernel, and starts the enabled units that can start.
tags: [host]
repos:
  base:
    kernel-6.1-1.x86_64: { installonly: true }
    kernel-6.2-1.x86_64: { installonly: true }
host:
  installed: [kernel-6.1-1.x86_64]
  files: { /run/token: "", /tmp/kept: "" }
  services:
    enabled: { enabled: true }
    by-hand: { running: true }
    needs-token: { running: true, enabled: true, starts-if: test -e /run/token }
steps:
  - run: needs-restarting -r && dnf -y upgrade && ! needs-restarting -r && uname -r > /srv/before
  - run: shutdown -r +1 new kernel
  - run: needs-restarting -r && uname -r > /srv/after
  - run: systemctl reboot
expect:
  reboots: 2
  booted: kernel-6.2-1
  files: { /srv/before: "6.1-1.x86_64\n", /srv/after: "6.2-1.x86_64\n", /run/token: null, /tmp/kept: "" }
  services:
    enabled: { running: true }
    by-hand: { running: false }
    needs-token: { running: false }
