about: A subscriber whose command is the path of a generated file keeps its edge on the folder, and misses that file's changes.
host:
  files: { /srv/hooks/stray: x }
catalog:
  puppet: |
    file { '/srv/hooks': ensure => directory, recurse => true, purge => true }
    exec { 'namesake': command => '/srv/hooks/stray', refreshonly => true, subscribe => File['/srv/hooks'] }
    exec { 'other': command => '/bin/true', refreshonly => true, subscribe => File['/srv/hooks'] }
steps: [apply]
expect:
  resources: { "Exec[namesake]": unchanged, "Exec[other]": changed }
