about: An immediate reboot skips the rest of the run, which the next run makes up for.
catalog:
  puppet: |
    file { '/etc/boot.conf': content => 'x' }
    ~> reboot { 'now': }
    file { '/etc/unrelated': content => 'x' }
steps: [apply, expect: { resources: { "File[/etc/unrelated]": skipped } }, apply]
ignore: [late-convergence]
expect:
  order: [write /etc/boot.conf, reboot, write /etc/unrelated]
  reboots: 1
variants:
  finished:
    catalog:
      append: |
        Reboot <| |> { apply => finished }
    steps: [settle]
    expect:
      order: [write /etc/unrelated, reboot]
      reboots: 1
