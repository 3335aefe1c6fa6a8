# frozen_string_literal: true

require 'json'
require 'rbconfig'
require_relative 'calls'
require_relative 'jobs'
require_relative 'watcher'

# pkgdrill's hands in a container. Each line of input names a public method, and gets one line back.
class Server
  FOLDER = '/run/pkgdrill'

  def initialize
    FileUtils.mkdir_p(FOLDER, mode: 0o777)
    @calls = Calls.new(FOLDER)
    @jobs = Jobs.new(FOLDER)
    @ended = []
    @locks = []
  end

  def ruby
    RbConfig.ruby
  end

  def watch(patterns)
    @watcher = Watcher.new(**patterns)
    nil
  end

  def changes
    @watcher.changes
  end

  def in_base(paths)
    paths.select { |path| @watcher.base?(path) || @watcher.base?("/usr#{path}") }
  end

  def restore
    @calls.clear
    @ended.clear
    @watcher.restore
  end

  # The contents follow the request, back to back.
  def put(files)
    files.zip(files.map { |_, _, size| $stdin.read(size) }) do |(path, executable), content|
      FileUtils.mkdir_p(File.dirname(path))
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

  def add_forker(name, words, environment)
    @jobs.add_forker(name, words, environment.transform_keys(&:to_s)).pid
  end

  def start(job)
    @jobs.start(job)
  end

  def processes
    @jobs.processes
  end

  def signal(name, pids)
    pids.each { |pid| refusal { Process.kill(name, pid) } }
    nil
  end

  # Holds exactly these files' locks, as rpm takes its own.
  def hold(paths)
    @locks.each(&:close)
    @locks = paths.map { |path| File.open(path, 'a').tap { |file| file.fcntl(6, [1].pack('sx30')) } }
    Process.pid
  end

  # Gives the answers, then waits for the next call or end of a job. That is a moment of rest, when files can be
  # read, unless the news is of a bystander.
  def wait(answers, seconds, bystanders)
    answers.each { |pid, text| @calls.answer(pid, text) }
    deadline = now + seconds
    pause(deadline - now) until (news = next_news) || now >= deadline
    [news, news && @watcher && !bystanders.include?(news.values.first[:pid]) ? changes : []]
  end

  def close
    @calls.close
  end

  private

  def now
    Process.clock_gettime(Process::CLOCK_MONOTONIC)
  end

  def pause(seconds)
    ready, = IO.select([@calls.io, @jobs.io, *[@watcher&.io].compact, $stdin], nil, nil, [seconds, 0].max)
    exit if ready&.include?($stdin)
    @watcher&.listen
  end

  def next_news
    ended = @ended.concat(@jobs.ended).shift
    return { ended: ended } if ended

    @calls.next_call&.then { |call| { call: call } }
  end

  def refusal
    yield
    nil
  rescue SystemCallError, ArgumentError => e
    e.message.scrub
  end
end

Encoding.default_external = 'UTF-8'
File.umask(0o022)
$stdout.sync = true
server = Server.new
at_exit { server.close }
$stdin.each_line do |line|
  puts JSON.generate({ Ok: server.public_send(*JSON.parse(line, symbolize_names: true)) })
rescue StandardError => e
  puts JSON.generate({ Err: e.message.scrub })
end
