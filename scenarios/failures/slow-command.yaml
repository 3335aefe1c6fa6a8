about: A command takes longer than Puppet's default timeout of 300 seconds.
commands:
  /usr/bin/db-sync: { takes: 400s, writes: { /var/lib/synced: "" } }
catalog:
  puppet: |
    exec { '/usr/bin/db-sync': creates => '/var/lib/synced' }
    -> notify { 'synced': }
steps: [apply]
expect:
  findings: [timeout: "Exec[/usr/bin/db-sync]"]
  resources: { "Notify[synced]": skipped }
variants:
  fixed:
    catalog:
      append: |
        Exec <| |> { timeout => 600 }
    expect: { findings: [], resources: { "Notify[synced]": changed } }
