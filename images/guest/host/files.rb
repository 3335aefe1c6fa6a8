# frozen_string_literal: true

require 'etc'
require 'fileutils'

# Reads and writes one path at a time.
module Files
  # Beyond this size a digest stands for the content.
  LARGE = 4 << 20

  Entry = Struct.new(:kind, :content, :mode, :uid, :gid)

  module_function

  def read(path)
    stat = File.lstat(path)
    kind = { 'directory' => 'folder', 'link' => 'link' }.fetch(stat.ftype, 'file')
    content = stat.file? ? File.binread(path) : ''
    Entry.new(kind, stat.symlink? ? File.readlink(path) : content, stat.mode & 0o7777, stat.uid, stat.gid)
  rescue Errno::ENOENT, Errno::ENOTDIR, Errno::EISDIR, Errno::EINVAL, Errno::ELOOP, Errno::ENAMETOOLONG
    nil
  end

  def write(path, entry)
    make_way(path, entry.kind)
    case entry.kind
    when 'link' then File.symlink(entry.content, path)
    when 'folder' then Dir.mkdir(path) unless File.directory?(path)
    else File.binwrite(path, entry.content)
    end
    File.lchown(entry.uid, entry.gid, path)
    File.chmod(entry.mode, path) unless entry.kind == 'link'
  end

  def make_way(path, kind)
    File.unlink(path) if File.symlink?(path) || (kind != 'file' && File.file?(path))
    FileUtils.rm_r(path) if kind != 'folder' && File.directory?(path)
  end

  def describe(entry)
    entry && { kind: entry.kind, content: text(abridge(entry.content)), mode: entry.mode,
               owner: name(:getpwuid, entry.uid), group: name(:getgrgid, entry.gid) }
  end

  def from_description(description)
    kind, content, mode, owner, group = description.values_at(:kind, :content, :mode, :owner, :group)
    Entry.new(kind, content, mode, Integer(owner, exception: false) || Etc.getpwnam(owner).uid,
              Integer(group, exception: false) || Etc.getgrnam(group).gid)
  end

  def abridge(content)
    return content if content.bytesize <= LARGE

    require 'digest'
    "sha256:#{Digest::SHA256.hexdigest(content)}"
  end

  def text(bytes)
    bytes.dup.force_encoding('UTF-8').scrub
  end

  def name(lookup, id)
    id.zero? ? 'root' : Etc.public_send(lookup, id).name
  rescue ArgumentError
    id.to_s
  end
end
