about: A refresh fails once, and no run tries it again.
commands:
  /usr/bin/reload-rules: { exits: [1, 0] }
catalog:
  puppet: |
    file { '/etc/rules': content => 'allow 443' }
    ~> exec { '/usr/bin/reload-rules': refreshonly => true }
expect:
  findings: [failure, lost-refresh]
variants:
  fixed:
    catalog:
      append: |
        Exec <| |> { tries => 2 }
    expect: { findings: [], count: { exec /usr/bin/reload-rules: 2 } }
