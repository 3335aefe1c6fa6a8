about: When the batch can't be resolved, its packages go one by one, and only the one at fault fails.
repos:
  base:
    broken-1.0-1: { requires: [nowhere] }
    addon-1.0-1:
    tool-1.0-1:
    old-1.0-1:
host:
  installed: [old-1.0-1]
catalog:
  puppet: |
    package { 'broken': } -> package { 'addon': }
    package { 'tool': }
    package { 'old': ensure => absent }
steps:
  - apply: { batch: true }
expect:
  findings: [failure: "Package[broken]"]
  resources: { "Package[addon]": skipped, "Package[tool]": changed, "Package[old]": changed }
