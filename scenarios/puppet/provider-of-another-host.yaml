about: A resource whose provider can't work here waits until nothing else can run, and then fails.
catalog:
  puppet: |
    package { 'tool': provider => zypper }
    -> file { '/etc/tool.conf': content => 'x' }
    file { '/etc/motd': content => 'x' }
steps: [apply]
expect:
  findings: [failure: "Package[tool]"]
  resources: { "File[/etc/motd]": changed, "File[/etc/tool.conf]": skipped }
