about: An old build may go while another stays, but a wanted package may not give way to one that obsoletes it.
repos:
  base:
    driver-1.0-1: { installonly: true }
    driver-2.0-1: { installonly: true }
    mailer-1.0-1:
    newmail-1.0-1: { obsoletes: [mailer] }
host:
  installed: [driver-1.0-1, driver-2.0-1, mailer-1.0-1]
catalog:
  puppet: |
    package { ['driver', 'mailer']: provider => yum3 }
steps:
  - apply
  - run: dnf -q -y remove driver-1.0-1 || zypper -q -n remove driver-1.0-1
  - run: "! dnf -q -y install newmail && ! zypper -q -n install newmail"
expect:
  installed: [driver-2.0-1, mailer]
  absent: [driver-1.0-1, newmail]
variants:
  dnf5:
    host: { manager: dnf5 }
  zypper:
    host: { manager: zypper }
