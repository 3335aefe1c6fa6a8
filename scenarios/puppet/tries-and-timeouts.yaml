about: A command gets its tries, and a guard that times out holds its command back without a failure.
commands:
  /usr/bin/flaky: { exits: [1, 1, 0] }
  /usr/bin/slow-check: { takes: 400s }
catalog:
  puppet: |
    exec { '/usr/bin/flaky': tries => 3, try_sleep => 10 }
    exec { '/bin/false': returns => [0, 1] }
    exec { '/usr/bin/touch /srv/checked': onlyif => '/usr/bin/slow-check' }
steps: [apply]
expect:
  findings: [timeout]
  count: { exec /usr/bin/flaky: 3 }
  resources: { "Exec[/bin/false]": changed, "Exec[/usr/bin/touch /srv/checked]": unchanged }
