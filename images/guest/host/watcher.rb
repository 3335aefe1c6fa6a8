# frozen_string_literal: true

require 'set'
require_relative 'files'
require_relative 'inotify'

# Tells which files changed, anywhere on the host, and puts them back.
class Watcher
  # Each is a pattern for paths: `unwatched` are left alone, `quiet` are put back but not told of, and `saved` are
  # read now so that they can be put back.
  def initialize(unwatched:, quiet:, saved:)
    @unwatched, @quiet, @saved = [unwatched, quiet, saved].map { |pattern| Regexp.new(pattern) }
    @inotify = Inotify.new
    @base = Set.new(watch_tree('/'))
    @originals = copies(@base)
    @pending = Set.new
    @touched = Set.new
    @told = {}
  end

  def io
    @inotify.io
  end

  def base?(path)
    @base.include?(path)
  end

  def listen
    @inotify.each_touched do |path, folder|
      next if @unwatched.match?(path.scrub)

      touched = folder ? [path, *watch_tree(path), *known_below(path)] : [path]
      @pending.merge(touched)
      @touched.merge(touched)
    end
  end

  # Each path that differs from when it was last told of, with what is there now.
  def changes
    listen
    changed = @pending.reject { |path| @quiet.match?(path.scrub) }.map { |path| [path, Files.read(path)] }
    changed.reject! { |path, entry| entry == last_known(path) }
    @pending.clear
    @told.merge!(changed.to_h)
    changed.map { |path, entry| [path.scrub, Files.describe(entry)] }
  end

  # Each path that was written to, whatever came of it.
  def touched
    listen
    @touched.map(&:scrub)
  end

  # False if something changed of which there is no copy.
  def restore
    listen
    old, added = @touched.sort.partition { |path| base?(path) }
    return false unless old.all? { |path| @originals[path] }

    put_back(old, added)
    listen
    [@pending, @touched, @told].each(&:clear)
    added.none? { |path| Files.read(path) }
  end

  private

  def copies(paths)
    paths.select { |path| @saved.match?(path.scrub) }.to_h { |path| [path, Files.read(path)] }
  end

  def put_back(old, added)
    FileUtils.rm_rf(added)
    old.each { |path| Files.write(path, @originals[path]) unless Files.read(path) == @originals[path] }
  end

  def last_known(path)
    @told.fetch(path) { @originals.fetch(path) { :unknown if base?(path) } }
  end

  def known_below(folder)
    return [] unless base?(folder) || @told[folder]

    (base?(folder) ? @base | @touched : @touched).select { |path| path.start_with?("#{folder}/") }
  end

  # A folder is watched before it is listed, so that nothing can arrive unseen in between.
  def watch_tree(folder)
    @inotify.watch(folder)
    paths = Dir.children(folder).sort.map { |name| File.join(folder, name) }
    paths.reject! { |path| @unwatched.match?(path.scrub) }
    paths + (subfolders(folder) & paths).flat_map { |path| watch_tree(path) }
  rescue Errno::ENOENT, Errno::ENOTDIR
    []
  end

  # Unlike a look at each entry, this takes the entries' types from the listing.
  def subfolders(folder)
    names = Dir.glob('*/', File::FNM_DOTMATCH, base: folder) - ['./', '../']
    names.map { |name| File.join(folder, name.chop) }.reject { |path| File.symlink?(path) }
  end
end
