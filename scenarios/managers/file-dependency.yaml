about: A required program is found in the primary metadata; other paths need the file lists.
tags: [managers]
repos:
  base:
    tool-1.0-1: { files: { /usr/bin/tool: tool } }
    data-1.0-1: { files: { /usr/share/data.txt: data } }
    app-1.0-1: { requires: [/usr/bin/tool] }
    reader-1.0-1: { requires: [/usr/share/data.txt] }
steps:
  - run: dnf -y install app
  - run: dnf -y install reader; echo $? > /srv/code
  - run: dnf -y install --setopt=optional_metadata_types=filelists reader
expect:
  installed: [tool-1.0-1, data-1.0-1, reader-1.0-1]
  files: { /srv/code: "1\n" }
variants:
  dnf5:
    host: { manager: dnf5 }
