about: An edge between two classes contradicts an edge between resources inside them.
catalog:
  puppet: |
    class database { file { '/etc/db.conf': content => 'db' } }
    class api { file { '/etc/api.conf': content => 'api', before => File['/etc/db.conf'] } }
    class site { contain database }
    include site, api
    Class['site'] -> Class['api']
expect:
  findings: [cycle: "File[/etc/db.conf]"]
variants:
  fixed:
    catalog:
      puppet: |
        class database { file { '/etc/db.conf': content => 'db' } }
        class api { file { '/etc/api.conf': content => 'api' } }
        class site { contain database }
        include api, site
        Class['site'] -> Class['api']
    expect: { findings: [], order: [write /etc/db.conf, write /etc/api.conf] }
