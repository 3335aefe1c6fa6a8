about: With `links => follow` a mode goes to the link's target, but new content takes the link's place.
host:
  files: { /srv/real: old }
catalog:
  puppet: |
    file { ['/srv/for-mode', '/srv/for-content']: ensure => link, target => '/srv/real' }
steps:
  - apply
  - apply:
      catalog:
        puppet: |
          file { '/srv/for-mode': mode => '0600', links => follow }
          file { '/srv/for-content': content => 'new', links => follow }
expect:
  files: { /srv/real: old, /srv/for-content: new }
