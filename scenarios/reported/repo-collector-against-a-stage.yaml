about: A key that must precede every repo can't precede the repo of an earlier stage.
source: https://github.com/voxpupuli/puppet-epel/issues/72
repos:
  base: { tool-1.0-1: }
catalog:
  puppet: |
    stage { 'early': before => Stage['main'] }
    class internal {
      yumrepo { 'internal': baseurl => 'file:///repos/internal', descr => 'Internal' }
    }
    class { 'internal': stage => early }
    define gpg_key {
      file { "/etc/${title}.key": content => 'key' }
      ~> exec { "import ${title}": command => '/usr/bin/true', refreshonly => true }
    }
    yumrepo { 'extras': baseurl => 'file:///repos/extras', descr => 'Extras' }
    gpg_key { 'extras': }
    Gpg_key <| |> -> Yumrepo <| |>
steps: [apply]
expect:
  findings: [cycle: "Yumrepo[internal]"]
variants:
  fixed:
    catalog:
      puppet: |
        stage { 'early': before => Stage['main'] }
        class internal {
          yumrepo { 'internal': baseurl => 'file:///repos/internal', descr => 'Internal' }
        }
        class { 'internal': stage => early }
        define gpg_key {
          file { "/etc/${title}.key": content => 'key' }
          ~> exec { "import ${title}": command => '/usr/bin/true', refreshonly => true }
        }
        yumrepo { 'extras': baseurl => 'file:///repos/extras', descr => 'Extras' }
        gpg_key { 'extras': before => Yumrepo['extras'] }
    expect:
      order: [write /etc/yum.repos.d/internal.repo, exec /usr/bin/true, write /etc/yum.repos.d/extras.repo]
