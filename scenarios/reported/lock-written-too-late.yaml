about: A defined type holds only a fragment of the lock file, so the package that follows it goes in before the file is written.
source: https://github.com/voxpupuli/puppet-yum/issues/43
repos:
  base: { srv-1.0-1: , srv-2.0-1: }
catalog:
  puppet: |
    define versionlock {
      concat::fragment { "lock ${title}": target => 'locks', content => "${title}.*\n" }
      include locks
    }
    versionlock { 'srv-0:1.0-1': }
    -> package { 'srv': ensure => installed }
    class locks {
      concat { 'locks': path => '/etc/dnf/plugins/versionlock.list' }
    }
expect:
  order: [install srv, write /etc/dnf/plugins/versionlock.list]
  installed: [srv-2.0-1]
variants:
  fixed:
    catalog:
      append: |
        Concat['locks'] -> Package <| |>
    expect:
      order: [write /etc/dnf/plugins/versionlock.list, install srv]
      installed: [srv-1.0-1]
