about: The repo comes before its package only because it is written first, which `pkgdrill explore` finds.
repos:
  base: { runtime-1.0-1: }
  vendor: { runtime-3.0-1: }
host:
  repos: { vendor: { configured: false } }
catalog:
  puppet: |
    yumrepo { 'vendor': baseurl => 'file:///repos/vendor', gpgcheck => false }
    package { 'runtime': ensure => installed }
expect:
  findings: [order-dependent]
  installed: [runtime-3.0-1]
variants:
  fixed:
    catalog:
      append: |
        Yumrepo['vendor'] -> Package['runtime']
    expect: { findings: [], installed: [runtime-3.0-1] }
