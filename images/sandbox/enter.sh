#!/bin/bash
# Runs a command on a sandbox's host. Usage: enter.sh [--here | --inside] [NAME=VALUE...] PROGRAM [ARGUMENT...]
#
# The host's mount namespace keeps the read-only image as its root, so these programs are the image's own.
state=/run/pkgdrill
PATH=$PATH:/opt/puppetlabs/bin:/opt/puppetlabs/puppet/bin
root=$state/root
# The open transaction of a transactional host.
if [ "$1" = --inside ]; then
    root=$state/inside
    shift
fi
confine=(ruby --disable=all "$state/confine" "$root")
if [ "$1" = --here ]; then
    exec "${confine[@]}" "${@:2}"
fi
{ read -r init <$state/init && echo 0 >$state/group/cgroup.procs; } || exit 137
exec nsenter --target "$init" --pid --mount --ipc --cgroup "${confine[@]}" "$@"
