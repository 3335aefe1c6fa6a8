# frozen_string_literal: true

require 'puppet/util/inifile'

Puppet::Type.type(:zypprepo).provide(:inifile) do
  settings = resource_type.validproperties - [:ensure]

  def self.read_files
    Puppet::Util::IniConfig::FileCollection.new.tap do |files|
      Dir.glob('/etc/zypp/repos.d/*.repo').each { |path| files.read(path) }
    end
  end

  def self.instances
    [].tap { |found| read_files.each_section { |section| found << new(name: section.name) } }
  end

  def files
    @files ||= self.class.read_files
  end

  def exists?
    files.include?(name)
  end

  define_method(:create) do
    files.add_section(name, "/etc/zypp/repos.d/#{name}.repo")
    settings.each { |setting| send(:"#{setting}=", resource.should(setting)) if resource.should(setting) }
  end

  def destroy
    files[name].destroy = true
  end

  def flush
    path = files[name].file
    files.store
    File.empty?(path) ? File.delete(path) : File.chmod(0o644, path)
  end

  settings.each do |setting|
    key = setting == :descr ? 'name' : setting.to_s
    define_method(setting) { files[name][key] || :absent }
    define_method(:"#{setting}=") { |value| files[name][key] = (value unless value == :absent) }
  end
end
