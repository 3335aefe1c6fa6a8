#!/bin/sh
# Puts shims in place of the programs named, once, and becomes the server.
set -eu
home=/usr/libexec/pkgdrill
if [ ! -d $home/real ]; then
    mkdir -p $home/real /var/lib/pkgdrill /etc/systemd/system/service.d
    cp $home/host/events.conf /etc/systemd/system/service.d/pkgdrill.conf
    for name; do
        path=$(command -v "$name") || continue
        cp -L "$path" "$home/real/$name"
    done
    for name; do
        path=$(command -v "$name") || continue
        ln -sf $home/host/shim.sh "$path"
    done
fi
# No systemd comes to a transaction.
until [ -S /run/systemd/private ] || [ -n "${TRANSACTIONAL_UPDATE-}" ]; do $home/real/sleep 0.01; done
ruby=/opt/puppetlabs/puppet/bin/ruby
[ -x $ruby ] || ruby=ruby
exec $ruby --disable-gems $home/host/server.rb
