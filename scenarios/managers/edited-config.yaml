about: An upgrade saves an edited config file aside, or with noreplace leaves it and writes the new one beside it.
tags: [managers]
repos:
  base:
    app-1.0-1:
      files: { /etc/plain.conf: { content: one, config: plain }, /etc/kept.conf: { content: one, config: noreplace } }
    app-2.0-1:
      files: { /etc/plain.conf: { content: two, config: plain }, /etc/kept.conf: { content: two, config: noreplace } }
host:
  installed: [app-1.0-1]
  files: { /etc/plain.conf: edited, /etc/kept.conf: edited }
steps:
  - run: dnf -y upgrade
expect:
  files: { /etc/plain.conf: two, /etc/plain.conf.rpmsave: edited, /etc/kept.conf: edited, /etc/kept.conf.rpmnew: two }
