about: Only the shell provider runs a shell's own words, and no command starts without its working folder.
catalog:
  puppet: |
    exec { 'exit 0': provider => shell }
    exec { 'exit': path => '/usr/bin' }
    exec { '/bin/true': cwd => '/srv/missing' }
steps: [apply]
expect:
  findings: [failure: "Exec[exit]", failure: "Exec[/bin/true]"]
  count: { exec exit 0: 1, exec exit: 0, exec /bin/true: 0 }
