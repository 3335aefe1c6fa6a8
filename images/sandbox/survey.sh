#!/bin/sh
# Prints a line for each program named in the arguments that the image has: its name, a tab, and its version if asked.
# Usage: survey.sh [NAME | NAME:version]...
PATH=$PATH:/usr/sbin:/sbin:/usr/lib/systemd:/opt/puppetlabs/bin:/opt/puppetlabs/puppet/bin
for tool; do
    name=${tool%:version}
    command -v "$name" >/dev/null || continue
    if [ "$name" = "$tool" ]; then
        printf '%s\t\n' "$name"
    else
        printf '%s\t%s\n' "$name" "$("$name" --version 2>/dev/null | head -n 1)" &
    fi
done
wait
echo end
