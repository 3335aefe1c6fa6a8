about: A failure skips a notified exec, and the next run has no reason to notify it again.
commands:
  /usr/bin/wait-for-db: { exits: [1, 0], writes: { /var/lib/db-ready: "" } }
  /usr/bin/migrate: {}
catalog:
  puppet: |
    file { '/etc/schema.sql': content => 'v2' }
    exec { '/usr/bin/wait-for-db': creates => '/var/lib/db-ready' }
    exec { '/usr/bin/migrate':
      refreshonly => true,
      subscribe   => File['/etc/schema.sql'],
      require     => Exec['/usr/bin/wait-for-db'],
    }
expect:
  findings: [failure, late-convergence, lost-refresh: "Exec[/usr/bin/migrate]"]
  count: { exec /usr/bin/migrate: 0 }
variants:
  fixed:
    catalog:
      append: |
        Exec['/usr/bin/wait-for-db'] -> File['/etc/schema.sql']
    expect:
      findings: [failure, late-convergence]
      count: { exec /usr/bin/migrate: 1 }
