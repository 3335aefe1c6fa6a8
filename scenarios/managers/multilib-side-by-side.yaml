about: A bare name gets the host's arch; a 32-bit twin goes beside it, and the two move and go together.
tags: [managers]
repos:
  base:
    lib-1.0-1.x86_64:
    lib-1.0-1.i686:
    lib-2.0-1.x86_64:
    lib-2.0-1.i686:
steps:
  - run: dnf -y install lib-1.0 && ! rpm -q lib.i686
  - run: dnf -y install lib-1.0-1.i686 && dnf -y upgrade lib.x86_64
  - expect: { installed: [lib-2.0-1.x86_64, lib-2.0-1.i686] }
  - run: dnf -y remove lib
expect:
  absent: [lib]
