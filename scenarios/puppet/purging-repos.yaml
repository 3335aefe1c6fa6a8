about: "`resources` removes the repos that the catalog doesn't declare, and a new repo serves the same run."
repos:
  old: { tool-1.0-1: {} }
  vendor: { tool-0.9-1: {} }
host:
  repos: { vendor: { configured: false } }
catalog:
  puppet: |
    resources { 'yumrepo': purge => true, before => Package['tool'] }
    yumrepo { 'vendor': descr => 'Vendor', baseurl => 'file:///repos/vendor', gpgcheck => 0 }
    -> package { 'tool': ensure => installed }
expect:
  installed: [tool-0.9-1]
  files:
    /etc/yum.repos.d/old.repo: null
    /etc/yum.repos.d/vendor.repo: "[vendor]\nname=Vendor\nbaseurl=file:///repos/vendor\ngpgcheck=0\n"
