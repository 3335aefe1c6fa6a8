# frozen_string_literal: true

require_relative 'files'

# The server's methods that read and change files.
module FileRequests
  # The contents follow the request, back to back.
  def put(files)
    files.zip(files.map { |_, _, size| $stdin.read(size) }) do |(path, executable), content|
      FileUtils.mkdir_p(File.dirname(path))
      # zypper's cache holds hard links to a local repo's files, and must not change with them.
      FileUtils.rm_f(path) if File.file?(path) && File.stat(path).nlink > 1
      executable ? Files.write(path, Files::Entry.new('file', content, 0o755, 0, 0)) : File.binwrite(path, content)
      @watcher.listen
    end
    nil
  end

  def entries(paths)
    paths.map { |path| Files.describe(Files.read(path)) }
  end

  def list(folder)
    File.directory?(folder) ? Dir.children(folder).map(&:scrub).sort : []
  end

  def write(path, description)
    refusal { Files.write(path, Files.from_description(description)) }
  end

  def remove(path)
    refusal { FileUtils.rm_r(path) if Files.read(path) }
  end

  def rename(from, to)
    FileUtils.mkdir_p(File.dirname(to))
    File.rename(from, to)
    nil
  end

  # What follows `#!` in a script.
  def interpreter(path)
    File.binread(path, 256)[/\A#!(.*)/, 1] if File.file?(path)
  end

  private

  def refusal
    yield
    nil
  rescue SystemCallError, ArgumentError => e
    e.message.scrub
  end
end
