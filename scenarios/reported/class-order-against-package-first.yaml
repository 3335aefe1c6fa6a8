about: A module puts its package before all its settings, and the site puts a class with one of those settings before the module.
source: https://github.com/redhat-openstack/astapor/pull/204
repos:
  base: { meter-api-1.0-1: }
catalog:
  puppet: |
    define meter_config ($value) {
      file { "/etc/meter-${title}": content => $value }
    }
    class db {
      meter_config { 'connection': value => 'local' }
    }
    class api {
      package { 'meter-api': }
      Package['meter-api'] -> Meter_config <| |>
    }
    include db, api
    Class['db'] -> Class['api']
steps: [apply]
expect:
  findings: [cycle: "Package[meter-api]"]
variants:
  fixed:
    catalog:
      puppet: |
        define meter_config ($value) {
          file { "/etc/meter-${title}": content => $value }
        }
        class db {
          meter_config { 'connection': value => 'local' }
        }
        class api {
          package { 'meter-api': }
          Package['meter-api'] -> Meter_config <| |>
        }
        include db, api
    expect:
      order: [install meter-api, write /etc/meter-connection]
