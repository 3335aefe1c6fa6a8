about: A noop event triggers nothing, and a noop resource never refreshes.
catalog:
  puppet: |
    file { '/etc/pretended': content => 'x', noop => true }
    ~> exec { '/usr/bin/touch /srv/after-pretended': refreshonly => true }
    file { '/etc/written': content => 'x' }
    ~> exec { '/usr/bin/touch /srv/noop-exec': refreshonly => true, noop => true }
    ~> exec { '/usr/bin/touch /srv/after-noop-exec': refreshonly => true }
steps: [apply]
expect:
  resources: { "File[/etc/pretended]": noop, "File[/etc/written]": changed }
  files: { /srv/after-pretended: null, /srv/noop-exec: null, /srv/after-noop-exec: null }
variants:
  enforced-in-a-noop-run:
    about: "`noop => false` beats a noop run, but its events turn to noop at the edge of a class."
    catalog:
      puppet: |
        class config { file { '/etc/enforced': content => 'x', noop => false } }
        include config
        Exec { refreshonly => true, noop => false }
        exec { '/usr/bin/touch /srv/direct': subscribe => File['/etc/enforced'] }
        exec { '/usr/bin/touch /srv/by-class': subscribe => Class['config'] }
    steps: [apply: { noop: true }]
    expect:
      files: { /etc/enforced: x, /srv/direct: "", /srv/by-class: null }
