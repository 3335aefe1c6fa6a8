about: Folders, owners, groups and link targets come first without being asked to.
catalog:
  puppet: |
    file { '/srv/current': ensure => link, target => '/srv/app/v1' }
    file { '/srv/app/v1': content => 'x', owner => 'app', mode => '0640' }
    file { '/srv/app': ensure => directory }
    user { 'app': ensure => present, gid => 'app' }
    group { 'app': ensure => present }
expect:
  order: [write /srv/app, write /srv/app/v1, write /srv/current]
variants:
  a-direct-edge-wins:
    catalog:
      append: |
        File['/srv/current'] -> File['/srv/app/v1']
    expect:
      order: [write /srv/current, write /srv/app/v1]
