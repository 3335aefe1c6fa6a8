# frozen_string_literal: true

# `puppet apply`, with hooks. Usage: apply.rb JOB, or apply.rb alone as a forker.
# Both start Puppet alike; a forker then loads what every run would, and forks where a run would begin.

require 'json'
require 'puppet/util/command_line'
require 'puppet/application/apply'

JOB = ARGV.shift

# Stands between Puppet's start-up and its run.
module Run
  TYPES = %i[package service file exec user group notify schedule filebucket stage component whit].freeze

  def run_command
    require_relative 'hooks'
    Pkgdrill.install_hooks
    configure(JSON.parse(File.read(JOB || serve, encoding: 'UTF-8')))
    super
  end

  private

  def configure(job)
    Puppet[:noop] = job['noop']
    Puppet[:tags] = job['tags'].join(',')
    Pkgdrill.facts = facts(job)
    job['compiled'] ? options[:catalog] = job['catalog'] : command_line.args.replace([job['catalog']])
  end

  def facts(job)
    given = Puppet::Util::Yaml.safe_load(job['facts'].to_s.sub(%r{^--- !ruby/\S+}, '---'), [Time, Date, Symbol]) || {}
    { 'kernelrelease' => job['kernel_release'] }.compact.merge(given['values'].is_a?(Hash) ? given['values'] : given)
  end

  # Returns only in a forked process, with the path of its job.
  def serve
    preload
    $stdin.each_line do |line|
      next Process.wait if fork

      # Forked twice, the run becomes a child of the server.
      worker = fork or return become(JSON.parse(line))
      PIDS.puts(worker)
      exit!(0)
    end
    exit!(0)
  end

  def preload
    TYPES.each { |name| Puppet::Type.type(name) }
    Pkgdrill.facts = {}
    environment = Puppet.lookup(:current_environment)
    Puppet.override(loaders: Puppet::Pops::Loaders.new(environment)) do
      Puppet::Node.indirection.find(Puppet[:node_name_value])
    end
  end

  def become(job)
    Process.setsid
    PIDS.close
    $stdin.reopen(File::NULL)
    [[$stdout, 'stdout'], [$stderr, 'stderr']].each { |io, name| io.reopen(job[name], 'a').sync = true }
    ENV.delete('PKGDRILL_UNWATCHED')
    job['words'].last
  end
end

unless JOB
  PIDS = $stdout.dup.tap { |io| io.sync = true }
  $stdout.reopen($stderr)
end
Puppet::Application::Apply.prepend(Run)
Puppet::Util::CommandLine.new('puppet', ['apply', *JSON.parse(ENV.delete('PKGDRILL_PUPPET_OPTIONS'))]).execute
