# frozen_string_literal: true

require_relative '../../puppet_x/pkgdrill/repo'

# pkgdrill's stand-in for the type of puppetlabs-yumrepo_core, which Debian's Puppet 7 comes without.
PuppetX::Pkgdrill::Repo.define(
  :yumrepo, '/etc/yum.repos.d',
  %i[descr mirrorlist baseurl enabled gpgcheck payload_gpgcheck repo_gpgcheck gpgkey mirrorlist_expire include exclude
     gpgcakey includepkgs enablegroups module_hotfixes failovermethod keepalive retries http_caching timeout
     metadata_expire protect priority minrate throttle bandwidth cost proxy proxy_username proxy_password s3_enabled
     sslcacert sslverify sslclientcert sslclientkey metalink skip_if_unavailable assumeyes deltarpm_percentage
     deltarpm_metadata_percentage username password countme]
)
