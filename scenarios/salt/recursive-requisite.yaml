about: In a loop of three, Salt fails the state at which it notices, skips the others, and runs all the rest.
catalog:
  salt: |
    a: { test.nop: [require: [test: b]] }
    b: { test.nop: [require: [test: c]] }
    c: { test.nop: [require: [test: a]] }
    /srv/other: file.directory
steps: [apply]
expect:
  findings: [cycle]
  resources: { "test.nop[c]": failed, "test.nop[a]": skipped, "file.directory[/srv/other]": changed }
variants:
  pair:
    about: Two that name each other are found before the run, so nothing is applied.
    catalog:
      salt: |
        a: { test.nop: [require: [test: b]] }
        b: { test.nop: [watch: [test: a]] }
        /srv/other: file.directory
    expect:
      findings: [cycle]
      count: { write /srv/other: 0 }
  crash:
    about: Salt's own runner fails when onfail_all names a later state and nothing else calls that one.
    catalog:
      salt: |
        a: { test.nop: [onfail_all: [c]] }
        b: { test.nop: [prereq: [a]] }
        c: test.nop
    expect:
      findings: [failure: catalog]
