#!/bin/sh
# Takes the place of a program that pkgdrill watches or answers for.
# shellcheck source=images/guest/host/ask.sh
. /usr/libexec/pkgdrill/host/ask.sh
if [ -z "${PKGDRILL_UNWATCHED-}" ]; then
    joined=apart
    # shellcheck disable=SC3013 # dash and bash both have -ef
    [ /proc/self/fd/1 -ef /proc/self/fd/2 ] && joined=joined
    # While `ask` waits, standard input is its bell. A manager that asks a question gets the real one from here.
    ask program "$joined" "$0" "$@" 8<&0
fi
exec "/usr/libexec/pkgdrill/real/${0##*/}" "$@"
