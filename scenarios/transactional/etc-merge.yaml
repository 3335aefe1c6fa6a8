about: /etc merges file by file at the reboot, and what the transaction did wins.
host:
  transactional: true
  files: { /etc/edit-edit: old, /etc/delete-edit: old, /etc/edit-delete: old, /etc/none-edit: old }
steps:
  - run: >-
      transactional-update -n run sh -c
      'cd /etc; printf in > edit-edit; rm delete-edit; printf in > edit-delete; printf in > create-none; useradd -M uin'
  - run: >-
      cd /etc; printf out > edit-edit; printf out > delete-edit; rm edit-delete; printf out > none-edit;
      printf out > none-create; useradd -M uout
  - run: transactional-update -n -c run grep -q out /etc/none-create
  - expect: { files: { /etc/edit-edit: out, /etc/create-none: null } }
  - reboot
  - run: id uin && ! id uout
expect:
  findings: [lost-change: /etc/edit-edit, lost-change: /etc/delete-edit, lost-change: /etc/edit-delete]
  files:
    /etc/edit-edit: in
    /etc/delete-edit: null
    /etc/edit-delete: in
    /etc/none-edit: out
    /etc/none-create: out
    /etc/create-none: in
variants:
  different-files:
    host: { transactional: 4 }
    steps:
      - run: transactional-update -n run sh -c 'printf in > /etc/edit-edit'
      - run: printf out > /etc/none-edit
      - reboot
    expect:
      findings: []
      files: { /etc/edit-edit: in, /etc/none-edit: out }
