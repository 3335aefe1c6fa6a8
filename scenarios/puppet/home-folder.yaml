about: A managed home starts as an empty folder on every target.
catalog:
  puppet: |
    user { 'deploy': ensure => present, managehome => true }
steps: [apply]
expect:
  count: { write /home/deploy: 1, write /home/deploy/.bashrc: 0 }
