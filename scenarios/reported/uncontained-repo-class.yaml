about: A class that only includes the repo's class orders nothing, so the distribution's old build goes in and stays.
source: https://github.com/voxpupuli/puppet-nodejs/pull/121
repos:
  base: { runtime-1.0-1: }
  vendor: { runtime-3.0-1: }
host:
  repos: { vendor: { configured: false } }
catalog:
  puppet: |
    class repo::el {
      yumrepo { 'vendor': baseurl => 'file:///repos/vendor', descr => 'Vendor', gpgcheck => 0 }
    }
    class repo { include repo::el }
    package { 'runtime': ensure => installed, require => Class['repo'] }
    include repo
expect:
  installed: [runtime-1.0-1]
variants:
  fixed:
    catalog:
      puppet: |
        class repo::el {
          yumrepo { 'vendor': baseurl => 'file:///repos/vendor', descr => 'Vendor', gpgcheck => 0 }
        }
        class repo { contain repo::el }
        package { 'runtime': ensure => installed, require => Class['repo'] }
        include repo
    expect:
      installed: [runtime-3.0-1]
