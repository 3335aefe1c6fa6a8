about: Puppet's own edge from a folder to its file closes a loop that the manifest doesn't show.
catalog:
  puppet: |
    file { '/srv/app': ensure => directory }
    file { '/srv/app/seed': content => 'x' }
    exec { 'prepare': command => '/bin/true', refreshonly => true }
    File['/srv/app/seed'] ~> Exec['prepare'] -> File['/srv/app']
expect:
  findings: [cycle]
variants:
  fixed:
    catalog:
      puppet: |
        file { '/srv/app': ensure => directory }
        file { '/srv/app/seed': content => 'x' }
        exec { 'prepare': command => '/bin/true', refreshonly => true }
        File['/srv/app/seed'] ~> Exec['prepare']
    expect: { findings: [], order: [write /srv/app, write /srv/app/seed, exec /bin/true] }
