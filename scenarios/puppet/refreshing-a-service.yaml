about: A refresh restarts a running service, but neither one that was just started nor one that is stopped.
host:
  services: { up: { running: true }, starting: {}, down: {} }
catalog:
  puppet: |
    file { '/etc/shared.conf': content => 'x' }
    service { ['up', 'starting']: ensure => running, enable => true }
    service { 'down': enable => false }
    File['/etc/shared.conf'] ~> Service <| |>
expect:
  services:
    up: { restarts: 1 }
    starting: { running: true, restarts: 0 }
    down: { running: false, restarts: 0 }
