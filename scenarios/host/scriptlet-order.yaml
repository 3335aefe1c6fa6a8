about: Scriptlets run in rpm's order, and their argument counts the builds that will be installed.
tags: [host]
repos:
  base:
    lib-1.0-1:
      scripts:
        pretrans: echo lib-1 pretrans $1 >> /srv/log
        pre: echo lib-1 pre $1 >> /srv/log
        post: echo lib-1 post $1 >> /srv/log
        preun: echo lib-1 preun $1 >> /srv/log
        postun: echo lib-1 postun $1 >> /srv/log
        posttrans: echo lib-1 posttrans $1 >> /srv/log
    lib-2.0-1:
      scripts:
        pretrans: echo lib-2 pretrans $1 >> /srv/log
        pre: echo lib-2 pre $1 >> /srv/log
        post: echo lib-2 post $1 >> /srv/log
        preun: echo lib-2 preun $1 >> /srv/log
        postun: echo lib-2 postun $1 >> /srv/log
        posttrans: echo lib-2 posttrans $1 >> /srv/log
    app-1.0-1:
      requires: [lib = 1.0]
      scripts:
        pretrans: echo app-1 pretrans $1 >> /srv/log
        pre: echo app-1 pre $1 >> /srv/log
        post: echo app-1 post $1 >> /srv/log
        preun: echo app-1 preun $1 >> /srv/log
        postun: echo app-1 postun $1 >> /srv/log
        posttrans: echo app-1 posttrans $1 >> /srv/log
    app-2.0-1:
      requires: [lib = 2.0]
      scripts:
        pretrans: echo app-2 pretrans $1 >> /srv/log
        pre: echo app-2 pre $1 >> /srv/log
        post: echo app-2 post $1 >> /srv/log
        preun: echo app-2 preun $1 >> /srv/log
        postun: echo app-2 postun $1 >> /srv/log
        posttrans: echo app-2 posttrans $1 >> /srv/log
host:
  installed: [lib-1.0-1, app-1.0-1]
steps:
  - run: dnf -y upgrade
expect:
  files:
    /srv/log: |
      lib-2 pretrans 2
      app-2 pretrans 2
      lib-2 pre 2
      lib-2 post 2
      app-2 pre 2
      app-2 post 2
      app-1 preun 1
      app-1 postun 1
      lib-1 preun 1
      lib-1 postun 1
      lib-2 posttrans 2
      app-2 posttrans 2
variants:
  install-and-erase:
    host: { installed: [] }
    steps:
      - run: dnf -y install app
      - run: rpm -e lib app
    expect:
      files:
        /srv/log: |
          lib-2 pretrans 1
          app-2 pretrans 1
          lib-2 pre 1
          lib-2 post 1
          app-2 pre 1
          app-2 post 1
          lib-2 posttrans 1
          app-2 posttrans 1
          app-2 preun 0
          app-2 postun 0
          lib-2 preun 0
          lib-2 postun 0
  zypper:
    host: { manager: zypper }
    steps:
      - run: zypper -n update
    expect:
      files:
        /srv/log: |
          lib-2 pretrans 2
          lib-2 pre 2
          lib-2 post 2
          lib-1 preun 1
          lib-1 postun 1
          app-2 pretrans 2
          app-2 pre 2
          app-2 post 2
          app-1 preun 1
          app-1 postun 1
          lib-2 posttrans 1
          app-2 posttrans 1
