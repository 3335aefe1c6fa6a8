about: A repo goes first and its packages join the batch; a package that waits for an exec keeps its place.
repos:
  base: { agent-1.0-1: , plugin-1.0-1: , editor-1.0-1: }
  vendor: { app-1.0-1: }
host:
  repos: { vendor: { configured: false } }
catalog:
  puppet: |
    exec { '/usr/bin/touch /etc/licence': creates => '/etc/licence' }
    -> package { 'agent': }
    -> package { 'plugin': }
    package { 'editor': }
    class vendor {
      yumrepo { 'vendor': baseurl => 'file:///repos/vendor', descr => 'Vendor', gpgcheck => 0 }
    }
    include vendor
    package { 'app': require => Class['vendor'] }
steps:
  - apply: { batch: true, noop: true }
  - expect: { absent: [app, editor] }
  - settle: { batch: true }
expect:
  order: [write /etc/yum.repos.d/vendor.repo, install app, write /etc/licence, install agent, install plugin]
variants:
  not-under-tags:
    steps:
      - apply: { batch: true, tags: [exec, package] }
    expect:
      findings: [failure: "Package[app]"]
      order: [write /etc/licence, install agent, install plugin, install editor]
