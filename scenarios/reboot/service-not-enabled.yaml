about: A service that runs but isn't enabled is gone after a reboot.
repos:
  base:
    web-1.0-1: { services: [web] }
catalog:
  puppet: |
    package { 'web': }
    -> service { 'web': ensure => running }
steps:
  - settle
  - reboot
expect:
  services: { web: { running: false } }
variants:
  fixed:
    catalog:
      append: |
        Service <| title == 'web' |> { enable => true }
    expect:
      order: [start web, reboot, start web]
      services: { web: { running: true, enabled: true } }
