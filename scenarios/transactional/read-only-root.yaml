about: Outside a transaction zypper exits 5, and only /etc and the other volumes can be written.
repos:
  base: { b-1-1: , c-1-1: }
host: { transactional: true, installed: [c-1-1] }
catalog:
  puppet: |
    package { 'b': ensure => installed }
    file { ['/usr/share/x', '/x', '/etc/x', '/var/lib/x', '/usr/local/x']: content => 'x' }
steps:
  - run: zypper -n install b; test $? = 5
  - run: "! rpm -e c && rpm -q c"
  - apply: { transaction: outside }
expect:
  findings: [failure: "Package[b]", failure: "File[/usr/share/x]", failure: "File[/x]"]
  files: { /etc/x: x, /var/lib/x: x, /usr/local/x: x }
