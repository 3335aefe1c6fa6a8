about: Every resource on one side of a chain comes before, and refreshes, every one on the other.
catalog:
  puppet: |
    anchor { ['a', 'b', 'c', 'd', 'e', 'f', 'g', 'h', 'i']: }
    file { ['/srv/1', '/srv/2', '/srv/3', '/srv/4', '/srv/5', '/srv/6', '/srv/7', '/srv/8']: content => 'x' }
    file { '/srv/9': ensure => absent }
    notify { 'after all': }
    File <| |> ~> Anchor <| |>
steps: [apply]
expect:
  resources: { "Anchor[a]": changed, "Anchor[i]": changed }
