# frozen_string_literal: true

Puppet::Type.newtype(:zypprepo) do
  @doc = "pkgdrill's stand-in for the type of puppet-zypprepo: one section of a file in /etc/zypp/repos.d."

  ensurable
  newparam(:name, namevar: true)

  flags = %i[enabled gpgcheck repo_gpgcheck pkg_gpgcheck autorefresh keeppackages]
  %i[descr mirrorlist baseurl path enabled gpgcheck repo_gpgcheck pkg_gpgcheck gpgkey priority autorefresh
     keeppackages type].each do |setting|
    newproperty(setting) do
      newvalues(/\A(true|false|yes|no|0|1|absent)\z/i) if flags.include?(setting)
      munge do |value|
        next :absent if value.to_s == 'absent'

        flags.include?(setting) ? value.to_s.capitalize : value.to_s
      end
    end
  end
end
