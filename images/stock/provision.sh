#!/bin/bash
# Turns a Debian root, with the image's packages installed, into an RPM host.
# Usage: provision.sh FOLDER, which holds files/ (laid over the root) and rpms/ (the base packages).
set -eu
context=$1

rm -f /etc/debian_version /etc/os-release /usr/sbin/policy-rc.d
cp -R "$context/files/." /
ln -s ../usr/lib/os-release /etc/os-release
ln -sf bash /bin/sh

if [ -x /usr/bin/dnf5 ]; then
    ln -sf dnf5 /usr/bin/dnf
fi
if [ -x /usr/bin/dnf ]; then
    ln -sf dnf /usr/bin/yum
    mkdir -p /etc/yum.repos.d
    rm -f /etc/dnf/protected.d/*
    # Debian bundles plugins that EL ships apart, and that change what dnf does or prints.
    rm -f /usr/lib/python3/dist-packages/dnf-plugins/{local,leaves,show_leaves,system_upgrade,*transaction-actions,expired?pgp?keys}.py
else
    mkdir -p /etc/zypp/repos.d
    # It makes zypper refuse every transaction on a host without a package named glibc.
    rm -f /etc/zypp/systemCheck
fi

# rpm's plugins need what a container lacks: namespaces, D-Bus, an audit log.
for plugin in /usr/lib/*/rpm-plugins/*.so; do
    echo "%__transaction_$(basename "$plugin" .so) %{nil}"
done >>/etc/rpm/macros
# Older builds of Debian's rpm advise against using it, in words that end up in the agent's messages.
if rpm --force-debian --version >/dev/null 2>&1; then
    for mode in -i -U -e --install --upgrade --erase; do
        echo "rpm alias $mode --force-debian $mode"
    done >/etc/popt
fi
rpm --initdb
rpm --install "$context"/rpms/*.rpm

# A host boots with nothing but the journal, so that every running service is a scenario's own.
find /etc/systemd/system /usr/lib/systemd/system -path '*.wants/*' -type l ! -name 'systemd-journald*' -delete
rm -f /usr/lib/systemd/system-generators/*
systemctl mask tmp.mount
systemctl set-default multi-user.target
systemd-id128 new >/etc/machine-id

# An agent that finds Debian's own tools lists Debian's packages and services too.
rm -f /usr/bin/{dpkg,dpkg-query,aptitude,apt,apt-cache,apt-mark,gem} /usr/sbin/{update-rc.d,invoke-rc.d} /etc/init.d/*
rm -rf "$context" /usr/share/{doc,man,info,locale} /usr/lib/ruby/gems/*/gems/rbs-*/{core,stdlib,sig,docs} \
    /var/lib/dpkg/info /var/lib/apt/lists/* /var/cache/apt/*
