about: A pin on a package that is installed twice holds only with `install_only`.
repos:
  base:
    kernel-6.1-1: { installonly: true }
    kernel-6.2-1: { installonly: true }
host:
  installed: [kernel-6.1-1, kernel-6.2-1]
catalog:
  puppet: |
    package { 'kernel': ensure => '6.2-1' }
steps: [apply]
expect:
  findings: [failure: "Package[kernel]"]
variants:
  fixed:
    catalog:
      append: |
        Package <| |> { install_only => true }
    expect: { findings: [], resources: { "Package[kernel]": unchanged } }
