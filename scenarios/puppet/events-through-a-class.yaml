about: An event crosses a class only through content that can refresh.
catalog:
  puppet: |
    class middle { file { '/srv': ensure => directory } }
    include middle
    file { '/etc/app.conf': content => 'port=80' }
    ~> Class['middle']
    ~> exec { '/usr/bin/touch /srv/reloaded': refreshonly => true }
steps: [apply]
expect:
  files: { /srv/reloaded: null }
variants:
  with-an-anchor:
    catalog:
      puppet: |
        class middle { anchor { 'middle': } }
        include middle
        file { '/etc/app.conf': content => 'port=80' }
        ~> Class['middle']
        ~> exec { '/usr/bin/touch /srv/reloaded': refreshonly => true }
    expect:
      files: { /srv/reloaded: "" }
