about: rpm finishes a transaction whose caller timed out, but a deadline kills it half way.
tags: [host]
repos:
  base:
    lib-1.0-1:
    lib-2.0-1: { scripts: { post: sleep 400; touch /srv/converted } }
    app-1.0-1: { requires: [lib] }
    app-2.0-1: { requires: [lib = 2.0] }
host:
  installed: [lib-1.0-1, app-1.0-1]
catalog:
  puppet: |
    exec { 'upgrade': command => '/usr/bin/dnf -y upgrade' }
steps: [apply]
expect:
  findings: [timeout]
  installed: [lib-2.0-1, app-2.0-1]
  absent: [lib-1.0-1]
  files: { /srv/converted: "" }
variants:
  deadline:
    steps:
      - apply: { deadline: 100s }
    expect:
      findings: [timeout, broken-rpmdb: lib]
      installed: [lib-1.0-1, lib-2.0-1, app-1.0-1]
      files: { /srv/converted: null }
  deadline-after-the-timeout:
    steps:
      - apply: { deadline: 350s }
  zypper-stops-after-the-package:
    host: { manager: zypper }
    catalog:
      puppet: |
        exec { 'upgrade': command => '/usr/bin/zypper -n update' }
    expect:
      findings: [timeout]
      installed: [lib-2.0-1, app-1.0-1]
      absent: [lib-1.0-1]
