about: An unguarded exec rewrites a managed file, and the file resource writes it back.
catalog:
  puppet: |
    exec { 'tune': command => '/bin/echo workers=8 > /etc/app.conf' }
    -> file { '/etc/app.conf': content => "workers=2\n" }
expect:
  findings: [flapping: /etc/app.conf]
variants:
  fixed:
    catalog:
      puppet: |
        exec { 'tune': command => '/bin/echo workers=8 > /etc/app.conf', creates => '/etc/app.conf' }
        -> file { '/etc/app.conf': content => "workers=2\n" }
    expect: { findings: [], files: { /etc/app.conf: workers=2 } }
