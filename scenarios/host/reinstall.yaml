about: A reinstall runs the scriptlets of an upgrade, those of the old copy too.
repos:
  base:
    app-1.0-1:
      scripts:
        pre: echo pre $1 >> /srv/log
        post: echo post $1 >> /srv/log
        preun: echo preun $1 >> /srv/log
        postun: echo postun $1 >> /srv/log
        posttrans: echo posttrans $1 >> /srv/log
host:
  installed: [app-1.0-1]
steps:
  - run: dnf -y reinstall app
expect:
  files: { /srv/log: "pre 2\npost 2\npreun 1\npostun 1\nposttrans 2\n" }
