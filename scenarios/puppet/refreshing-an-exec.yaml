about: Many events make one refresh, which is a change even where a guard holds the command back.
commands:
  /usr/bin/twice: {}
  /usr/bin/guarded: {}
  /usr/bin/downstream: {}
catalog:
  puppet: |
    file { ['/etc/a.conf', '/etc/b.conf']: content => 'x', notify => Exec['/usr/bin/twice', '/usr/bin/guarded'] }
    exec { '/usr/bin/twice': }
    exec { '/usr/bin/guarded': unless => '/bin/true' }
    ~> exec { '/usr/bin/downstream': refreshonly => true }
    exec { 'own refresh': command => '/bin/true', refreshonly => true, refresh => '/bin/false' }
    File['/etc/a.conf'] ~> Exec['own refresh']
steps: [apply]
expect:
  count: { exec /usr/bin/twice: 2, exec /usr/bin/guarded: 0, exec /usr/bin/downstream: 1, exec /bin/false: 1 }
  resources: { "Exec[/usr/bin/guarded]": changed, "Exec[own refresh]": changed }
