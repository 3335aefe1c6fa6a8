#!/bin/sh
# Passes on a host that has booted, and on which the agent picks an RPM provider and reads the package database with it.
set -eu
tries=0
until systemctl is-system-running --wait >/dev/null 2>&1; do
    tries=$((tries + 1))
    [ $tries -lt 100 ] || exec sh -c 'systemctl --failed; echo "systemd did not boot cleanly" >&2; exit 1'
    sleep 0.1
done

package=$(rpm --query --all --queryformat '%{NAME}\n' | head -n 1)
found=$(puppet resource package "$package")
echo "$found"
echo "$found" | grep -q "ensure *=> '[0-9]"
echo "$found" | grep -Eq "provider *=> '(dnf|zypper)'"
