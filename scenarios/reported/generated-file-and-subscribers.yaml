about: A change of concat's generated file restarts the subscriber once. An older concat lost that event; this guards today's behaviour.
source: https://github.com/puppetlabs/puppetlabs-concat/pull/337
host:
  services: { app: { running: false } }
catalog:
  puppet: |
    concat { '/etc/app.conf': }
    ~> service { 'app': ensure => running }
    concat::fragment { 'port': target => '/etc/app.conf', content => "port=80\n" }
steps:
  - apply
  - apply:
      catalog:
        append: |
          concat::fragment { 'user': target => '/etc/app.conf', content => "user=app\n" }
expect:
  order: [start app, write /etc/app.conf, restart app]
  services: { app: { restarts: 1 } }
