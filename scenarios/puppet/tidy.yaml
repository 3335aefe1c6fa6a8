about: A tidy removes files before its own turn, and they inherit the edges written on it.
host:
  files: { /srv/spool/a.tmp: x, /srv/spool/managed.tmp: x, /srv/spool/data: x, /srv/spool/sub/b.tmp: x }
catalog:
  puppet: |
    exec { '/usr/bin/touch /srv/tidied': refreshonly => true }
    tidy { '/srv/spool': recurse => true, matches => '*.tmp', notify => Exec['/usr/bin/touch /srv/tidied'] }
    file { '/srv/spool/managed.tmp': content => 'x' }
expect:
  order: [delete /srv/spool/sub/b.tmp, delete /srv/spool/a.tmp, write /srv/tidied]
  files: { /srv/spool/managed.tmp: x, /srv/spool/data: x }
