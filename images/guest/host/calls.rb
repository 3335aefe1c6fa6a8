# frozen_string_literal: true

require_relative 'files'

# The listening end of ask.sh.
class Calls
  attr_reader :io

  def initialize(folder)
    @folder = folder
    File.mkfifo("#{folder}/calls")
    File.chmod(0o666, "#{folder}/calls")
    @io = File.open("#{folder}/calls", 'r+')
  end

  def next_call
    return unless IO.select([@io], nil, nil, 0)

    pid = Integer(@io.readline)
    { pid: pid, words: Files.text(File.binread("#{@folder}/#{pid}.question")).split("\0", -1)[0...-1] }
  end

  def answer(pid, text)
    File.write("#{@folder}/#{pid}.answer", text)
    File.open("#{@folder}/#{pid}.bell", File::WRONLY | File::NONBLOCK, &:puts)
  rescue Errno::ENXIO, Errno::EPIPE
    nil # The caller was killed while it waited.
  end

  def clear
    nil while next_call
    FileUtils.rm_f(Dir.glob("#{@folder}/*.{question,answer,bell,yaml,json,pp}"))
  end

  def close
    File.unlink("#{@folder}/calls")
  end
end
