about: A timeout ends only the command's own process, so what that had started runs on.
tags: [host]
commands:
  /usr/bin/migrate: { takes: 400s, writes: { /srv/migrated: "" } }
catalog:
  puppet: |
    exec { 'migrate': command => '/usr/bin/migrate' }
steps: [apply]
expect:
  findings: [timeout]
  files: { /srv/migrated: null }
variants:
  child-runs-on:
    catalog:
      puppet: |
        exec { 'migrate': command => '/usr/bin/migrate && touch /srv/next' }
    expect:
      findings: [timeout]
      files: { /srv/migrated: "", /srv/next: null }
  last-command-takes-the-shells-place:
    catalog:
      puppet: |
        exec { 'migrate': command => '/usr/bin/touch /srv/first && /usr/bin/migrate' }
    expect:
      findings: [timeout]
      files: { /srv/first: "", /srv/migrated: null }
  fixed:
    catalog:
      puppet: |
        exec { 'migrate': command => '/usr/bin/migrate', timeout => 401 }
    expect:
      files: { /srv/migrated: "" }
