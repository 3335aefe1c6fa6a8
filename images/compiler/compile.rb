# frozen_string_literal: true

# Asks real Puppet for a catalog, and for what its modules' types add to it. It applies nothing.
# The request is JSON on standard input, and the answer is JSON on standard output.
require 'json'
require 'set'
require 'tmpdir'
require 'yaml'
require 'puppet'

# The resources as an agent sees them, where types add their automatic edges.
class AgentView
  def initialize(catalog, known_types)
    @known_types = known_types
    @catalog = Puppet::Resource::Catalog.new(catalog.name, Puppet.lookup(:current_environment))
    @unusable = catalog.resources.reject { |resource| add(resource) }
    @parents = generate_concat_files
    @joined = Set.new
  end

  def to_h
    { pkgdrill_aliases: aliases, pkgdrill_automatic: automatic_edges, pkgdrill_assumed: generating + unusable }
  end

  private

  def add(resource)
    copy = resource.copy_as_resource
    copy.catalog = @catalog
    @catalog.add_resource(copy.to_ral)
  rescue StandardError, ScriptError
    false
  end

  # Other types may run commands to generate their resources.
  def generate_concat_files
    @catalog.resources.select { |resource| resource.type == :concat_file }.each_with_object({}) do |parent, parents|
      parent.generate.reject { |file| @catalog.resource(file.ref) }.each do |file|
        @catalog.add_resource(file)
        parents[file] = parent
      end
    end
  end

  def known?(resource)
    @known_types.include?(resource.type.to_s)
  end

  # Each title by which a reference reaches a resource that has another.
  def aliases
    @catalog.resources.flat_map do |owner|
      %i[require subscribe before notify].flat_map { |name| owner[name] || [] }.filter_map do |reference|
        next unless (other = @catalog.resource(reference.to_s))

        @joined << Set[owner, other]
        [reference.title, other.ref] unless reference.to_s == other.ref
      end
    end.uniq
  end

  # Puppet adds none between two resources that an edge joins already.
  def automatic_edges
    @catalog.resources.product(%w[require subscribe before notify]).flat_map do |resource, kind|
      fresh = edges_of(resource, kind).select { |edge| @joined.add?(Set[edge.source, edge.target]) }
      known?(resource) ? [] : fresh.map { |edge| describe(edge, resource, kind) }
    end
  end

  def edges_of(resource, kind)
    resource.send("auto#{kind}", @catalog)
  rescue StandardError
    @unusable << resource
    []
  end

  def describe(edge, resource, kind)
    source, target = [edge.source, edge.target].map { |side| @parents.fetch(side, side).ref }
    { source: source, target: target, refresh: %w[subscribe notify].include?(kind),
      reason: "auto#{kind} of #{resource.type}" }
  end

  def generating
    parents = @catalog.resources.select { |resource| resource.respond_to?(:generate) && !known?(resource) }
    parents.map { |resource| "the type #{resource.type} generates no resources" }.uniq
  end

  def unusable
    @unusable.uniq.group_by { |resource| resource.type.to_s.downcase }.map do |type, all|
      "Puppet could not load #{all.size} of the #{type} resources, such as #{all.first.ref}, " \
        'so their automatic edges are missing'
    end
  end
end

# One request, in a Puppet of its own.
class Compilation
  def initialize(request, folder)
    @request = request
    @manifest = File.join(folder, 'site.pp')
    File.write(@manifest, request['manifest'])
    Puppet.initialize_settings(%w[confdir vardir].map { |name| "--#{name}=#{folder}/#{name}" })
    @modulepath = request['modulepath'] + Puppet[:basemodulepath].split(':')
  end

  def answer
    environment = Puppet::Node::Environment.create(:production, @modulepath, @manifest)
    context = { current_environment: environment, environments: Puppet::Environments::Static.new(environment) }
    Puppet.override(context.merge(rich_data: true, loaders: Puppet::Pops::Loaders.new(environment))) do
      environment.each_plugin_directory { |folder| $LOAD_PATH << folder }
      @request['manifest'] ? compile(environment) : complete(JSON.parse(@request['catalog']))
    end
  rescue StandardError, ScriptError, SystemStackError => e
    { pkgdrill_error: explain(e) }
  end

  private

  def catalog_in(environment)
    node = Puppet::Node.new(facts['clientcert'], environment: environment)
    node.fact_merge(Puppet::Node::Facts.new(node.name, facts))
    Puppet.override(trusted_information: Puppet::Context::TrustedInformation.local(node)) do
      Puppet::Resource::Catalog.indirection.find(node.name, use_node: node)
    end
  end

  def compile(environment)
    catalog = catalog_in(environment)
    data = catalog.to_data_hash
    data['resources'].each { |resource| resource['file'] = shorten(resource['file']) }
    data.merge(AgentView.new(catalog, @request['known_types']).to_h)
  end

  def complete(data)
    AgentView.new(Puppet::Resource::Catalog.from_data_hash(data), @request['known_types']).to_h
  end

  # Facts that don't name a system add to those of this one.
  def facts
    @facts ||= begin
      given = given_facts
      own = given.key?('os') || given.key?('osfamily') ? {} : Puppet::Node::Facts.indirection.find('host').values
      name = given.dig('networking', 'fqdn') || given['fqdn'] || Puppet[:certname]
      own.merge('clientcert' => name, 'clientversion' => Puppet.version).merge(given)
    end
  end

  def given_facts
    given = YAML.safe_load(@request['facts'].to_s.sub(%r{^--- !ruby/\S+}, '---'),
                           permitted_classes: [Time, Date, Symbol], aliases: true, filename: 'the facts') || {}
    raise ArgumentError, 'the facts must map names to values' unless given.is_a?(Hash)

    given['values'].is_a?(Hash) ? given['values'] : given
  end

  # A module's file from the module's name on, and nil for the manifest.
  def shorten(file)
    return if file.nil? || file == @manifest

    @modulepath.reduce(file) { |path, folder| path.delete_prefix("#{folder}/") }
  end

  def explain(error)
    error = error.cause if !error.respond_to?(:line) && error.cause.respond_to?(:line)
    message = (error.respond_to?(:basic_message) ? error.basic_message : error.message).gsub(@manifest, 'the manifest')
    return { message: message } unless error.respond_to?(:line)

    { message: message, file: shorten(error.file), line: error.line, column: error.pos }
  end
end

Encoding.default_external = Encoding::UTF_8
request = JSON.parse($stdin.read.force_encoding(Encoding::UTF_8))
# Modules may print.
output = $stdout.dup
$stdout.reopen($stderr)
output.write(JSON.generate(Dir.mktmpdir { |folder| Compilation.new(request, folder).answer }))
