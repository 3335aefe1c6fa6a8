about: With two kernels installed, a range that one of them meets fails on every run, unless the resource says `install_only`.
source: https://github.com/OpenVoxProject/openvox/issues/443
repos:
  base:
    kern-5.1-1: { installonly: true }
    kern-5.1-3: { installonly: true }
host:
  installed: [kern-5.1-1, kern-5.1-3]
catalog:
  puppet: |
    package { 'kern': ensure => '>=5.1-2' }
expect:
  findings: [failure: "Package[kern]"]
variants:
  fixed:
    catalog:
      puppet: |
        package { 'kern': ensure => '>=5.1-2', install_only => true }
    expect:
      resources: { "Package[kern]": unchanged }
