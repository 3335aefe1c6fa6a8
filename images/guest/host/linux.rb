# frozen_string_literal: true

# The system calls that Ruby has no method for.
module Linux
  NUMBERS = {
    /^x86_64/ => { inotify_init1: 294, inotify_add_watch: 254, prctl: 157 },
    /^(aarch64|riscv64)/ => { inotify_init1: 26, inotify_add_watch: 27, prctl: 167 },
    /^powerpc64/ => { inotify_init1: 318, inotify_add_watch: 276, prctl: 171 },
    /^s390x/ => { inotify_init1: 324, inotify_add_watch: 285, prctl: 172 }
  }.find { |platform, _| platform.match?(RUBY_PLATFORM) }&.last or abort("#{RUBY_PLATFORM} is not supported")

  def self.call(name, *arguments)
    syscall(NUMBERS.fetch(name), *arguments)
  end
end
