about: A scriptlet that fails before a package's files move stops that package; a later one is only a warning.
tags: [host]
repos:
  base:
    lib-1.0-1:
      scripts: { preun: test ! -e /srv/preun, postun: test ! -e /srv/postun }
    lib-2.0-1:
      scripts:
        pretrans: test ! -e /srv/pretrans
        pre: test ! -e /srv/pre
        post: test ! -e /srv/post
        posttrans: test ! -e /srv/posttrans && touch /srv/finished
    app-1.0-1: { requires: [lib] }
    app-2.0-1: { requires: [lib = 2.0] }
host:
  installed: [lib-1.0-1, app-1.0-1]
steps:
  - run: dnf -y upgrade; echo $? > /srv/code
expect:
  installed: [lib-2.0-1, app-2.0-1]
  files: { /srv/code: "0\n", /srv/finished: "" }
variants:
  pretrans:
    host: { files: { /srv/pretrans: "" } }
    expect:
      findings: [broken-rpmdb]
      installed: [lib-1.0-1, app-2.0-1]
      files: { /srv/code: "1\n", /srv/finished: null }
  pre:
    host: { files: { /srv/pre: "" } }
    expect:
      findings: [broken-rpmdb]
      installed: [lib-1.0-1, app-2.0-1]
      files: { /srv/code: "1\n", /srv/finished: null }
  post:
    host: { files: { /srv/post: "" } }
    expect:
      installed: [lib-2.0-1, app-2.0-1]
      files: { /srv/code: "0\n", /srv/finished: "" }
  preun:
    host: { files: { /srv/preun: "" } }
    expect:
      findings: [broken-rpmdb]
      installed: [lib-1.0-1, lib-2.0-1, app-2.0-1]
      files: { /srv/code: "1\n", /srv/finished: "" }
  postun:
    host: { files: { /srv/postun: "" } }
    expect:
      installed: [lib-2.0-1, app-2.0-1]
      files: { /srv/code: "0\n", /srv/finished: "" }
  posttrans:
    host: { files: { /srv/posttrans: "" } }
    expect:
      installed: [lib-2.0-1, app-2.0-1]
      files: { /srv/code: "0\n", /srv/finished: null }
  zypper-pre:
    host: { manager: zypper, files: { /srv/pre: "" } }
    steps:
      - run: zypper -n update; echo $? > /srv/code
    expect:
      installed: [lib-1.0-1, app-1.0-1]
      files: { /srv/code: "8\n", /srv/finished: null }
  zypper-post:
    host: { manager: zypper, files: { /srv/post: "" } }
    steps:
      - run: zypper -n update; echo $? > /srv/code
    expect:
      installed: [lib-2.0-1, app-2.0-1]
      files: { /srv/code: "107\n", /srv/finished: "" }
  zypper-preun:
    host: { manager: zypper, files: { /srv/preun: "" } }
    steps:
      - run: zypper -n update; echo $? > /srv/code
    expect:
      findings: [broken-rpmdb]
      installed: [lib-1.0-1, lib-2.0-1, app-1.0-1]
      files: { /srv/code: "8\n", /srv/finished: null }
  zypper-postun:
    host: { manager: zypper, files: { /srv/postun: "" } }
    steps:
      - run: zypper -n update; echo $? > /srv/code
    expect:
      installed: [lib-2.0-1, app-2.0-1]
      files: { /srv/code: "107\n", /srv/finished: "" }
  zypper-posttrans:
    host: { manager: zypper, files: { /srv/posttrans: "" } }
    steps:
      - run: zypper -n update; echo $? > /srv/code
    expect:
      installed: [lib-2.0-1, app-2.0-1]
      files: { /srv/code: "107\n", /srv/finished: null }
