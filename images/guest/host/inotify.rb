# frozen_string_literal: true

require_relative 'linux'

# The paths that the kernel says were touched, in the folders that it was told to watch.
class Inotify
  # Modify, attributes, close after writing, moved out, moved in, create and delete; links are not followed.
  MASK = 0x200_03ce
  CAME_OR_WENT = 0x3c0
  FOLDER = 0x4000_0000
  OVERFLOW = 0x4000

  attr_reader :io

  def initialize
    @io = IO.for_fd(Linux.call(:inotify_init1, 0))
    @io.close_on_exec = true
    @paths = {}
  end

  def watch(path)
    @paths[Linux.call(:inotify_add_watch, @io.fileno, path.dup, MASK)] = path
  rescue Errno::ENOENT, Errno::ENOTDIR
    nil
  rescue Errno::ENOSPC
    raise "the engine's machine is out of inotify watches; raise fs.inotify.max_user_watches"
  end

  # Yields each path, and whether a folder came or went there.
  def each_touched(&block)
    while (events = @io.read_nonblock(1 << 16, exception: false)).is_a?(String)
      events = take(events, &block) until events.empty?
    end
  end

  private

  def take(events)
    watch, mask, _, length = events.unpack('lLLL')
    raise 'files changed faster than they could be watched' if mask.anybits?(OVERFLOW)

    name = events.byteslice(16, length).unpack1('Z*').force_encoding('UTF-8')
    # What happens to a folder itself is also told, by name, of the folder above it.
    yield File.join(@paths[watch], name), mask.anybits?(FOLDER) && mask.anybits?(CAME_OR_WENT) unless name.empty?
    events.byteslice((16 + length)..)
  end
end
