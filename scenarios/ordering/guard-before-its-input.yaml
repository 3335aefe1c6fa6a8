about: A guard looks for a file that a later resource writes, so the command waits a whole run without any error.
catalog:
  puppet: |
    exec { 'import':
      command => '/usr/bin/touch /var/lib/imported',
      onlyif  => '/usr/bin/test -e /etc/seed.sql',
      creates => '/var/lib/imported',
    }
    file { '/etc/seed.sql': content => 'select 1;' }
expect:
  findings: [late-convergence: "Exec[import]"]
variants:
  fixed:
    catalog:
      append: |
        File['/etc/seed.sql'] -> Exec['import']
    expect: { findings: [] }
