about: The programs for users and groups give the exit codes of shadow-utils.
tags: [host]
steps:
  - run: |
      for command in 'getent passwd ann' 'useradd -g staffers ann' 'groupadd -g 2000 staffers' 'groupadd staffers' \
        'groupadd -f staffers' 'groupadd -g 2000 twin' 'useradd -M -u 2001 -g staffers -s /bin/sh ann' 'useradd ann' \
        'useradd -u 2001 bob' 'useradd staffers' 'useradd -M -u 2002 -G staffers bob' 'groupdel staffers' \
        'usermod -c Ann ann' 'usermod -c Nobody carl' 'groupmod -g 2005 staffers' 'id carl' 'userdel carl'; do
        $command > /dev/null 2>&1; printf %s $?
      done > /srv/codes
      { grep ^ann: /etc/passwd; getent group staffers; id bob; userdel bob; getent group bob staffers; } > /srv/tables
      true
expect:
  files:
    /srv/codes: "26090409490806016"
    /srv/tables: |
      ann:x:2001:2005:Ann:/home/ann:/bin/sh
      staffers:x:2005:bob
      uid=2002(bob) gid=2002(bob) groups=2002(bob),2005(staffers)
      staffers:x:2005:
