about: Among ready resources the first in the catalog goes first, and the bodies of defined types come last in it.
catalog:
  puppet: |
    define site { file { "/srv/${title}": content => $title } }
    site { 'shop': }
    file { '/srv/first': content => '1', require => File['/srv/third'] }
    file { '/srv/second': content => '2' }
    file { '/srv/third': content => '3' }
steps: [apply]
expect:
  order: [write /srv/second, write /srv/third, write /srv/first, write /srv/shop]
