about: Changes in /etc don't keep a snapshot; they go to its base, which is live at once unless it is pending.
host: { transactional: true }
steps:
  - run: transactional-update -n -d run sh -c 'echo 1 > /etc/first'
  - expect: { findings: [], files: { /etc/first: "1\n" } }
  - run: transactional-update -n run true
  - run: transactional-update -n -c -d run sh -c 'echo 2 > /etc/second'
  - expect: { files: { /etc/second: null } }
  - reboot
expect:
  files: { /etc/first: "1\n", /etc/second: "2\n" }
