about: Fragments are joined in their order, and a change of the generated file reaches the subscribers.
host:
  services: { app: { running: true } }
catalog:
  puppet: |
    concat { '/etc/app.conf': ensure_newline => true }
    ~> service { 'app': ensure => running }
    concat::fragment { 'port': target => '/etc/app.conf', content => 'port=80', order => '20' }
    concat::fragment { 'head': target => '/etc/app.conf', content => '[main]', order => '01' }
expect:
  order: [write /etc/app.conf, restart app]
  files: { /etc/app.conf: "[main]\nport=80\n" }
