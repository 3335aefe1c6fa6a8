about: zypper exits 0 without downgrading, so Puppet reports the same change on every run.
repos:
  base:
    tool-1.0-1:
    tool-2.0-1:
host:
  manager: zypper
  installed: [tool-2.0-1]
catalog:
  puppet: |
    package { 'tool': ensure => '1.0-1' }
expect:
  findings: [phantom-change: "Package[tool]", drift: "Package[tool]"]
  installed: [tool-2.0-1]
variants:
  fixed:
    catalog:
      puppet: |
        package { 'tool': ensure => '1.0-1', install_options => ['--oldpackage'] }
    expect: { findings: [], installed: [tool-1.0-1] }
