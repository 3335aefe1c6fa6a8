#!/bin/bash
# Runs a command on a sandbox's host. Usage: enter.sh [--here] [NAME=VALUE...] PROGRAM [ARGUMENT...]
#
# capsh comes from the read-only image, and gives up the capabilities before it runs any file of the host's.
# Without SYS_CHROOT there is no way out of the host's root, and the kernel gives no user namespace inside one.
state=/run/pkgdrill
confine=(capsh --chroot="$state/root" "--drop=cap_sys_admin,cap_sys_chroot,cap_mknod,cap_net_raw" --inh= --shell=/usr/bin/env --)
if [ "$1" = --here ]; then
    exec "${confine[@]}" "${@:2}"
fi
{ read -r init <$state/init && echo 0 >$state/group/cgroup.procs; } || exit 137
exec nsenter --target "$init" --pid --mount --ipc --cgroup "${confine[@]}" "PATH=$PATH:/opt/puppetlabs/bin" "$@"
