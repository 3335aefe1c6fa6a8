about: pkgrepo makes a repo known, and the package that requires it then comes from there.
repos:
  base:
    tool-1.0-1:
  vendor:
    app-1.0-1:
host:
  repos: { vendor: { configured: false } }
catalog:
  salt: |
    app:
      pkg.installed:
        - require: [pkgrepo: vendor]
    vendor:
      pkgrepo.managed:
        - humanname: Vendor
        - baseurl: file:///repos/vendor
        - gpgcheck: 0
    base: pkgrepo.absent
expect:
  installed: [app-1.0-1]
  resources: { "pkgrepo.managed[vendor]": unchanged }
variants:
  zypper:
    about: zypper saves the URL with one slash, so Salt finds it changed and adds the repo anew on every run.
    host: { manager: zypper }
    expect:
      findings: [flapping: /etc/zypp/repos.d/vendor.repo]
  zypper-fixed:
    host: { manager: zypper }
    catalog:
      append: "extend: { vendor: { pkgrepo.managed: [baseurl: 'file:/repos/vendor'] } }"
