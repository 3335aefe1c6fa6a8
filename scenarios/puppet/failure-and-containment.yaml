about: A failure skips what follows the class that contains it, but not what follows a class that only includes it.
catalog:
  puppet: |
    class broken { exec { '/bin/false': } }
    class holds { contain broken }
    class mentions { include broken }
    include holds, mentions
    file { '/srv/after-holds': content => 'x', require => Class['holds'] }
    file { '/srv/after-mentions': content => 'x', require => Class['mentions'] }
steps: [apply]
expect:
  findings: [failure: "Exec[/bin/false]"]
  resources: { "File[/srv/after-holds]": skipped, "File[/srv/after-mentions]": changed }
