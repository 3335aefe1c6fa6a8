about: pkg.installed once called an install a failure when the pin left out the epoch; Salt 3007 ignores an epoch that isn't written.
source: https://github.com/saltstack/salt/issues/31426
repos:
  extra:
    db-1:0.1-2:
catalog:
  salt: |
    database:
      pkg.installed:
        - pkgs: [db: 0.1-2]
        - fromrepo: extra
steps: [apply]
expect:
  installed: ["db-1:0.1-2"]
  resources: { "pkg.installed[database]": changed }
variants:
  as-reported:
    about: Told to heed the epoch, Salt installs the package and then finds it wanting.
    catalog:
      append: "extend: { database: { pkg.installed: [ignore_epoch: false] } }"
    expect:
      installed: ["db-1:0.1-2"]
      findings: [failure: "pkg.installed[database]"]
