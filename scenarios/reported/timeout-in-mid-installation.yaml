about: The default timeout ends a slow series of upgrades half way, and the service is skipped.
source: https://github.com/voxpupuli/puppet-windowsfeature/pull/26
repos:
  base:
    a-1.0-1:
    a-2.0-1: { scripts: { post: sleep 400 } }
    b-1.0-1:
    b-2.0-1:
host:
  installed: [a-1.0-1, b-1.0-1]
  services: { app: { running: false } }
catalog:
  puppet: |
    exec { 'upgrade-all': command => '/usr/bin/dnf -y upgrade a && /usr/bin/dnf -y upgrade b' }
    -> service { 'app': ensure => running }
steps: [apply]
expect:
  findings: [timeout: "Exec[upgrade-all]"]
  installed: [a-2.0-1, b-1.0-1]
  resources: { "Service[app]": skipped }
variants:
  fixed:
    catalog:
      append: |
        Exec <| |> { timeout => 0 }
    expect:
      order: [upgrade a, upgrade b, start app]
