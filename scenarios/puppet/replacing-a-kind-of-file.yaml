about: A file gives way to a folder or a link, but a folder gives way only to `force`.
host:
  files: { /srv/was-file: x, /srv/was-folder/inside: x, /srv/stays/inside: x }
catalog:
  puppet: |
    file { '/srv/was-file': ensure => directory }
    file { '/srv/was-folder': ensure => link, target => '/srv/was-file', force => true }
    file { '/srv/stays': content => 'x' }
steps: [apply]
expect:
  findings: [failure: "File[/srv/stays]"]
  files: { /srv/was-folder/inside: null, /srv/stays/inside: x }
