# frozen_string_literal: true

require_relative '../../puppet_x/pkgdrill/repo'

# pkgdrill's stand-in for the type of puppet-zypprepo.
PuppetX::Pkgdrill::Repo.define(
  :zypprepo, '/etc/zypp/repos.d',
  %i[descr mirrorlist baseurl path enabled gpgcheck repo_gpgcheck pkg_gpgcheck gpgkey priority autorefresh
     keeppackages type]
)
