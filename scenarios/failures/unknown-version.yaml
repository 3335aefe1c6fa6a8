about: A pin names a version that no repo has, and what depends on the package is skipped.
repos:
  base:
    web-1.0-1: { services: [web] }
catalog:
  puppet: |
    package { 'web': ensure => '1.5-1' }
    -> service { 'web': ensure => running }
expect:
  findings: [failure: "Package[web]"]
  resources: { "Package[web]": failed, "Service[web]": skipped }
variants:
  fixed:
    repos:
      base:
        web-1.5-1: { services: [web] }
    expect: { findings: [], services: { web: { loaded: web-1.5-1 } } }
