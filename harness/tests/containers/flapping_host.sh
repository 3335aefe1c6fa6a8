#!/bin/sh
# Makes a stock container a host whose packages flap, with secrets all over it. Each secret holds `s3cr3t`.
set -eu
repo=/srv/s3cr3t-folder
mkdir -p $repo/repodata /etc/yum.repos.d

# NAME VERSION [the version of lib that it requires]
package() {
    printf 'Name: %s\nVersion: %s\nRelease: 1\nSummary: -\nLicense: -\nBuildArch: noarch\nVendor: s3cr3t.example\n' "$1" "$2" >/tmp/spec
    printf '%s\n%%description\n%%files\n' "${3:+Requires: lib = $3}" >>/tmp/spec
    rpmbuild --quiet -bb --define "_rpmdir $repo" /tmp/spec >&2
    file=noarch/$1-$2-1.noarch.rpm
    cat <<XML
<package type="rpm"><name>$1</name><arch>noarch</arch><version epoch="0" ver="$2" rel="1"/>
<checksum type="sha256" pkgid="YES">$(sum "$file")</checksum><url>https://s3cr3t.example/</url>
<size package="$(wc -c <"$repo/$file")" installed="0" archive="0"/><location href="$file"/>
<format><rpm:vendor>s3cr3t.example</rpm:vendor>
<rpm:provides><rpm:entry name="$1" flags="EQ" epoch="0" ver="$2" rel="1"/></rpm:provides>
<rpm:requires>${3:+<rpm:entry name=\"lib\" flags=\"EQ\" epoch=\"0\" ver=\"$3\"/>}</rpm:requires></format></package>
XML
}
sum() { sha256sum "$repo/$1" | cut -d' ' -f1; }

{
    echo '<metadata xmlns="http://linux.duke.edu/metadata/common" xmlns:rpm="http://linux.duke.edu/metadata/rpm" packages="4">'
    package app 1.0 1.0
    package app 2.0 2.0
    package lib 1.0
    package lib 2.0
    echo '</metadata>'
} >$repo/repodata/primary.xml
gzip $repo/repodata/primary.xml
cat >$repo/repodata/repomd.xml <<XML
<repomd xmlns="http://linux.duke.edu/metadata/repo"><data type="primary">
<checksum type="sha256">$(sum repodata/primary.xml.gz)</checksum><location href="repodata/primary.xml.gz"/>
</data></repomd>
XML

folder=/etc/yum.repos.d
if command -v zypper; then folder=/etc/zypp/repos.d; fi
cat >$folder/s3cr3t-file.repo <<REPO
[s3cr3t-id]
name=s3cr3t-name
baseurl=file://$repo
gpgcheck=0
[private]
enabled=0
baseurl=https://me:s3cr3t-url@s3cr3t-host.invalid/
REPO
rpm -i $repo/noarch/*-1.0-1.*

cat >/root/site.pp <<'PUPPET'
package { 'app': ensure => latest }
package { 'lib': ensure => '1.0-1' }
file { '/etc/s3cr3t-path.conf': content => "password=s3cr3t-content\n" }
file { '/etc/key': content => Sensitive('s3cr3t-sensitive') }
exec { '/bin/echo s3cr3t-title > /etc/token':
  unless      => '/bin/grep -q s3cr3t-title /etc/token',
  environment => ['TOKEN=s3cr3t-environment'],
}
PUPPET
