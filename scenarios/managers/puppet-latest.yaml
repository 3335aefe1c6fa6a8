about: A package kept at latest is upgraded when the repo has a newer build.
tags: [managers]
repos:
  base:
    app-1.0-1:
    app-2.0-1:
host:
  installed: [app-1.0-1]
catalog:
  puppet: |
    package { 'app': ensure => latest }
steps: [apply]
expect:
  installed: [app-2.0-1]
  resources: { "Package[app]": changed }
variants:
  dnf5:
    about: The heading that dnf5 prints in check-update hides every update from the provider, and no error says so.
    host: { manager: dnf5 }
    expect:
      installed: [app-1.0-1]
      resources: { "Package[app]": unchanged }
  zypper:
    host: { manager: zypper }
