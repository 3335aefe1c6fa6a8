about: The rpm command queries, verifies, installs and erases with its real output and exit codes.
tags: [host]
repos:
  base:
    lib-2:1.0-1.x86_64: { provides: [api = 1], files: { /etc/lib.conf: { content: old, config: plain }, /opt/lib: x } }
    app-1.0-1: { requires: [api] }
    app-2.0-1: { requires: [api], obsoletes: [tool] }
    tool-1.0-1:
    foe-1.0-1: { conflicts: [app], requires: [(a or b)] }
    kernel-6.1-1: { installonly: true }
    kernel-6.2-1: { installonly: true }
host:
  installed: ["lib-2:1.0-1.x86_64", app-1.0-1, tool-1.0-1, kernel-6.1-1, kernel-6.2-1]
  files: { /etc/lib.conf: edited }
steps:
  - run: |
      rm /opt/lib
      for arguments in '-q lib.x86_64 lib-2:1.0 app-1.0-1 app-2.0 api' '-q --quiet none' '-qa ker*' \
        '-q --whatprovides lib(x86-64) none' '-q --whatrequires api' '-qf /etc/lib.conf /srv' '-qc lib' '-V lib app' \
        '-q --qf %-5{NAME}%|EPOCH?{%{EPOCH}}:{0}|,%{EPOCH}\n lib app' '-e lib' '-e kernel none'; do
        rpm $arguments 2>&1; echo "= $?"
      done > /srv/answers
  - run: |
      for arguments in '-i /repos/base/app-1.0' '-i /repos/base/foe-1.0' '-U /repos/base/app-2.0' \
        '-U /repos/base/app-1.0' '-U --oldpackage /repos/base/app-1.0'; do
        rpm $arguments-1.noarch.rpm 2> /dev/null; codes=$codes$?
      done
      printf %s $codes > /srv/codes
  - run: rpm -e --allmatches kernel && rpm -e --nodeps lib
ignore: [reboot-pending]
expect:
  findings: [broken-rpmdb]
  order: [upgrade app, erase tool, downgrade app, erase kernel, erase kernel, erase lib]
  files:
    /srv/codes: "11020"
    /srv/answers: |
      lib-1.0-1.x86_64
      lib-1.0-1.x86_64
      app-1.0-1.noarch
      package app-2.0 is not installed
      package api is not installed
      = 2
      = 1
      kernel-6.1-1.noarch
      kernel-6.2-1.noarch
      = 0
      lib-1.0-1.x86_64
      no package provides none
      = 1
      app-1.0-1.noarch
      = 0
      lib-1.0-1.x86_64
      file /srv is not owned by any package
      = 1
      /etc/lib.conf
      = 0
      S.5....T.  c /etc/lib.conf
      missing     /opt/lib
      = 1
      lib  2,2
      app  0,(none)
      = 0
      error: Failed dependencies:
      	api is needed by (installed) app-1.0-1.noarch
      = 1
      error: "kernel" specifies multiple packages:
        kernel-6.1-1.noarch
        kernel-6.2-1.noarch
      error: package none is not installed
      = 2
