# frozen_string_literal: true

require 'puppet/util/inifile'

module PuppetX
  module Pkgdrill
    # A provider for one section of a .repo file. Its class names the `folder`.
    class RepoProvider < Puppet::Provider
      def self.read_files
        Puppet::Util::IniConfig::FileCollection.new.tap do |files|
          Dir.glob("#{folder}/*.repo").each { |path| files.read(path) }
        end
      end

      def self.instances
        [].tap { |found| read_files.each_section { |section| found << new(name: section.name) } }
      end

      def self.manage(settings)
        settings.each do |setting|
          key = setting == :descr ? 'name' : setting.to_s
          define_method(setting) { files[name][key] || :absent }
          define_method(:"#{setting}=") { |value| files[name][key] = (value unless value == :absent) }
        end
      end

      def files
        @files ||= self.class.read_files
      end

      def exists?
        files.include?(name)
      end

      def create
        files.add_section(name, "#{self.class.folder}/#{name}.repo")
        resource.properties.each { |setting| setting.sync unless setting.name == :ensure }
      end

      def destroy
        files[name].destroy = true
      end

      def flush
        path = files[name].file
        files.store
        File.empty?(path) ? File.delete(path) : File.chmod(0o644, path)
      end
    end

    # Makes a type that has a property for each line of such a section.
    module Repo
      FLAGS = %i[enabled gpgcheck payload_gpgcheck repo_gpgcheck pkg_gpgcheck enablegroups module_hotfixes keepalive
                 protect s3_enabled sslverify skip_if_unavailable assumeyes countme autorefresh keeppackages].freeze

      def self.define(name, folder, settings)
        type = Puppet::Type.newtype(name) do
          ensurable
          newparam(:name, namevar: true)
        end
        settings.each { |setting| add_property(type, setting) }
        provider = type.provide(:inifile, parent: RepoProvider) { manage(settings) }
        provider.define_singleton_method(:folder) { folder }
      end

      def self.add_property(type, setting)
        type.newproperty(setting) do
          newvalues(/\A(true|false|yes|no|0|1|absent)\z/i) if FLAGS.include?(setting)
          sensitive(true) if setting.end_with?('password')
          munge do |value|
            next :absent if value.to_s == 'absent'

            FLAGS.include?(setting) ? value.to_s.capitalize : value.to_s
          end
        end
      end
    end
  end
end
