about: A noop service doesn't restart, nor does what it notifies run. Older Puppet restarted it; this guards today's behaviour.
source: https://github.com/puppetlabs/puppet/pull/3051
host:
  services: { app: { running: true } }
catalog:
  puppet: |
    file { '/etc/app.conf': content => 'new' }
    ~> service { 'app': ensure => running, noop => true }
    ~> exec { '/usr/bin/touch /srv/announced': refreshonly => true }
steps: [apply]
expect:
  services: { app: { restarts: 0 } }
  files: { /etc/app.conf: new, /srv/announced: null }
