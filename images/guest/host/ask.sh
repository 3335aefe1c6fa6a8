# shellcheck shell=sh
# `ask WORD...` puts a question to pkgdrill and runs the shell text that comes back.
# With nobody listening, as in a container that was kept, it returns at once.
ask() {
    [ -p /run/pkgdrill/calls ] || return 0
    [ -p "/run/pkgdrill/$$.bell" ] || PATH=/usr/bin:/bin mkfifo "/run/pkgdrill/$$.bell"
    printf '%s\0' "$@" >"/run/pkgdrill/$$.question"
    {
        echo "$$" >/run/pkgdrill/calls
        read -r _ <&9
    } 9<>"/run/pkgdrill/$$.bell"
    # shellcheck source=/dev/null
    . "/run/pkgdrill/$$.answer"
}
