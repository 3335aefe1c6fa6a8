about: What rpm does with a file depends on its kind, on who changed it, and on whether a package had it before.
tags: [host]
repos:
  base:
    app-1.0-1:
      files:
        /etc/app/untouched: { content: old, config: noreplace }
        /etc/app/edited: { content: old, config: plain }
        /etc/app/edited-noreplace: { content: old, config: noreplace }
        /etc/app/same-in-both: { content: old, config: plain }
        /etc/app/edited-to-match: { content: old, config: noreplace }
        /etc/app/deleted: { content: old, config: noreplace }
        /etc/app/dropped: { content: old, config: noreplace }
        /etc/app/no-longer-config: { content: old, config: noreplace }
        /etc/app/newly-config: old
        /etc/app/not-config: old
    app-2.0-1:
      files:
        /etc/app/untouched: { content: new, config: noreplace }
        /etc/app/edited: { content: new, config: plain }
        /etc/app/edited-noreplace: { content: new, config: noreplace }
        /etc/app/same-in-both: { content: old, config: plain }
        /etc/app/edited-to-match: { content: mine, config: noreplace }
        /etc/app/deleted: { content: new, config: noreplace }
        /etc/app/no-longer-config: new
        /etc/app/newly-config: { content: new, config: noreplace }
        /etc/app/not-config: new
        /etc/app/added: { content: new, config: plain }
        /etc/app/added-noreplace: { content: new, config: noreplace }
host:
  installed: [app-1.0-1]
  files:
    /etc/app/edited: mine
    /etc/app/edited-noreplace: mine
    /etc/app/same-in-both: mine
    /etc/app/edited-to-match: mine
    /etc/app/dropped: mine
    /etc/app/no-longer-config: mine
    /etc/app/newly-config: mine
    /etc/app/not-config: mine
    /etc/app/added: mine
    /etc/app/added-noreplace: mine
steps:
  - run: rm /etc/app/deleted
  - run: dnf -y upgrade
  - run: cd /etc/app; for file in *; do echo $file $(cat $file); done > /srv/upgraded
  - run: rpm -e app
  - run: cd /etc/app; echo * > /srv/erased
expect:
  files:
    /srv/upgraded: |
      added new
      added-noreplace mine
      added-noreplace.rpmnew new
      added.rpmorig mine
      deleted new
      dropped.rpmsave mine
      edited new
      edited-noreplace mine
      edited-noreplace.rpmnew new
      edited-to-match mine
      edited.rpmsave mine
      newly-config mine
      newly-config.rpmnew new
      no-longer-config new
      no-longer-config.rpmsave mine
      not-config new
      same-in-both mine
      untouched new
    /srv/erased: >
      added-noreplace.rpmnew added-noreplace.rpmsave added.rpmorig dropped.rpmsave edited-noreplace.rpmnew
      edited-noreplace.rpmsave edited.rpmsave newly-config.rpmnew newly-config.rpmsave no-longer-config.rpmsave
      same-in-both.rpmsave
