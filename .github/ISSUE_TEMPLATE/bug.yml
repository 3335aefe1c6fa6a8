name: Bug report
description: pkgdrill got something wrong, or the simulator disagrees with the real tools.
labels: [bug]
body:
  - type: textarea
    id: scenario
    attributes:
      label: A scenario that shows it
      description: The smallest one that you can make, without secrets. `pkgdrill init` writes one to start from.
      render: yaml
    validations:
      required: true
  - type: textarea
    id: output
    attributes:
      label: What happened
      description: The output of `pkgdrill run FILE --verbose`, or of `pkgdrill compare FILE --on sim --on real`.
      render: text
    validations:
      required: true
  - type: textarea
    id: expected
    attributes:
      label: What you expected
      description: If a real host acts otherwise, give its versions of Puppet, rpm, and dnf or zypper.
    validations:
      required: true
  - type: input
    id: version
    attributes:
      label: pkgdrill --version
    validations:
      required: true
