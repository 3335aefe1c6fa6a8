about: The shell's lists, conditions, loops, quoting and redirections work as in bash.
tags: [host]
steps:
  - run: |
      log=/srv/lists
      { false || echo or; true && echo and; false && echo never; ! false && echo not; (exit 3); echo $?; } > $log
      false | true; echo pipe $? >> $log
      sh -c 'set -e; false || :; if false; then :; fi; echo goes on; false; echo never' >> $log
      bash -c 'set -o pipefail; false | true; echo pipefail $?' >> $log
  - run: |
      x='a  b' # a comment
      printf '[%s]' $x "$x" '$x' \$x "" ${unset:-default} "$(echo in; echo out)" `echo old` a\
      b > /srv/words
      sh -c 'printf "[%s]" $# "$@"' sh 'one two' three >> /srv/words
      export shared=1; own=2; lent=3 sh -c 'printf "[%s]" "$shared" "$own" "$lent"' >> /srv/words
  - run: |
      for name in one two three; do
        case $name in
          o*|zero) echo first ;;
          "t*") echo never ;;
          two) continue ;;
          *) if [ $name = one ]; then echo never; elif test 2 -lt 10 -a -n "$name"; then echo last; else echo never; fi ;;
        esac
      done > /srv/loops
      until [ -e /srv/done ]; do sleep 1; touch /srv/done; done
  - run: |
      cat /missing > /srv/stdout 2> /srv/stderr
      (echo out; echo err >&2) 2>&1 > /dev/null | cat > /srv/swapped
      echo lost > /missing/file || wc -l < /srv/loops > /srv/count
      touch /srv/passing; rm /srv/passing
expect:
  files:
    /srv/lists: "or\nand\nnot\n3\npipe 0\ngoes on\npipefail 1\n"
    /srv/words: "[a][b][a  b][$x][$x][][default][in\nout][old][ab][2][one two][three][1][][3]"
    /srv/loops: "first\nlast\n"
    /srv/stdout: ""
    /srv/stderr: "cat: /missing: No such file or directory\n"
    /srv/swapped: "err\n"
    /srv/count: "2\n"
  count: { write /srv/lists: 1, write /srv/passing: 0 }
