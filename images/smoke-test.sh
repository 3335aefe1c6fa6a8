#!/bin/sh
# Passes on a host that boots, and on which the agent picks an RPM provider and reads the package database with it.
fail() {
    echo "$1" >&2
    exit 1
}

tries=0
until systemctl is-system-running 2>&1 | grep -Eqx 'running|degraded'; do
    tries=$((tries + 1))
    [ $tries -lt 600 ] || fail 'systemd does not finish booting'
    sleep 0.1
done

packages=$(rpm --query --all --queryformat '%{NAME}\n') || fail 'rpm cannot read its database'
[ "$(echo "$packages" | wc -l)" -ge 2 ] || fail 'the rpm database needs two packages or more, or Puppet cannot read it'
rpm --query --whatprovides /bin/sh >/dev/null || fail 'no package provides /bin/sh, which scriptlets need'
found=$(puppet resource package "$(echo "$packages" | head -n 1)") || fail 'Puppet cannot look up a package'
echo "$found" | grep -Eq "provider *=> '(dnf|yum|zypper)'" || fail 'Puppet picks neither dnf nor zypper; see /etc/os-release'
if echo "$found" | grep -Eq "ensure *=> '(absent|purged)'"; then
    fail 'Puppet does not see the packages that rpm does'
fi
