about: An SLS includes another, pins its package with extend, and serves a file from beside it.
repos:
  base:
    web-1.0-1: { services: [web] }
    web-2.0-1: { services: [web] }
catalog: { file: states/site.sls }
expect:
  installed: [web-1.0-1]
  order: [install web, write /srv/www/index.html, write /etc/web.conf, start web]
  files: { /etc/web.conf: "port=80\n", /srv/www/index.html: "Hello\nWorld\n" }
variants:
  lowstate:
    about: What state.show_lowstate printed is applied as it is.
    catalog: { file: states/lowstate.json }
    steps: [apply]
    expect:
      order: [install web, start web]
