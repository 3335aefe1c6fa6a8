about: An exec without a guard changes on every run, and restarts the service each time.
host:
  services: { web: { running: true } }
commands:
  /usr/bin/render-site: { writes: { /srv/index.html: hello } }
catalog:
  puppet: |
    exec { '/usr/bin/render-site': }
    ~> service { 'web': ensure => running }
expect:
  findings: [restart-loop: web]
variants:
  fixed:
    catalog:
      append: |
        Exec <| |> { creates => '/srv/index.html' }
    expect: { findings: [], services: { web: { restarts: 1 } } }
