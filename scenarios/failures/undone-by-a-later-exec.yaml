about: A later command stops a service that its resource has already seen running.
host:
  services: { queue: { running: true } }
catalog:
  puppet: |
    service { 'queue': ensure => running }
    exec { 'drain': command => '/usr/bin/systemctl stop queue && /usr/bin/touch /var/lib/drained', creates => '/var/lib/drained' }
steps: [apply]
expect:
  findings: [drift: "Service[queue]"]
variants:
  fixed:
    catalog:
      append: |
        Exec['drain'] -> Service['queue']
    expect: { findings: [], services: { queue: { running: true } } }
