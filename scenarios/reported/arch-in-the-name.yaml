about: A pin on `lib.i686` installs that build. Older Puppet put the version behind the arch; this guards today's behaviour.
source: https://github.com/puppetlabs/puppet/pull/4926
repos:
  base: { lib-1.0-1.x86_64: , lib-1.0-1.i686: }
catalog:
  puppet: |
    package { 'lib.i686': ensure => '1.0-1' }
expect:
  installed: [lib-1.0-1.i686]
  absent: [lib-1.0-1.x86_64]
  resources: { "Package[lib.i686]": unchanged }
