about: One SLS installs a package, writes under /srv and starts a service; inside a transaction only the first has any effect.
repos:
  base:
    web-1.0-1: { services: [web] }
host: { transactional: true }
catalog:
  salt: |
    web:
      pkg.installed: []
      service.running: []
    /srv/index.html:
      file.managed:
        - contents: Hello
steps: [apply: { activate: true }]
expect:
  findings: [lost-change: /srv/index.html]
  installed: [web-1.0-1]
  reboots: 1
variants:
  outside:
    steps: [apply: { transaction: outside }]
    expect:
      findings: [failure: "pkg.installed[web]", failure: "service.running[web]"]
  fixed:
    steps:
      - apply: { activate: true, catalog: { salt: "web: pkg.installed" } }
      - apply:
          transaction: outside
          catalog:
            salt: |
              web: service.running
              /srv/index.html: { file.managed: [contents: Hello] }
    expect:
      services: { web: { running: true } }
      files: { /srv/index.html: "Hello\n" }
  nested:
    about: A transaction can't start inside another.
    catalog:
      salt: |
        install:
          module.run:
            - transactional_update.pkg_install: [web]
    expect:
      findings: [failure: "module.run[install]"]
