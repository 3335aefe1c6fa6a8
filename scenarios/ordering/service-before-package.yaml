about: The service is started before its package is there, so the host needs a second run.
repos:
  base:
    cache-1.0-1: { services: [cache] }
catalog:
  puppet: |
    service { 'cache': ensure => running }
    package { 'cache': ensure => installed }
expect:
  findings: [failure: "Service[cache]", late-convergence]
  services: { cache: { running: true } }
variants:
  fixed:
    catalog:
      append: |
        Package['cache'] -> Service['cache']
    expect: { findings: [], order: [install cache, start cache] }
