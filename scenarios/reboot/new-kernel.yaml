about: A new kernel is installed beside the running one, and nobody reboots.
repos:
  base:
    kernel-6.1-1.x86_64: { installonly: true }
    kernel-6.2-1.x86_64: { installonly: true }
host:
  installed: [kernel-6.1-1.x86_64]
catalog:
  puppet: |
    package { 'kernel': ensure => latest }
expect:
  findings: [reboot-pending: kernel]
  installed: [kernel-6.1-1.x86_64, kernel-6.2-1.x86_64]
  booted: kernel-6.1-1.x86_64
variants:
  fixed:
    steps: [settle, reboot, settle]
    expect: { findings: [], reboots: 1, booted: kernel-6.2-1.x86_64 }
