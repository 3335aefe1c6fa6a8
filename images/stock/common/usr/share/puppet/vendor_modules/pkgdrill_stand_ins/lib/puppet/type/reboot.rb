# frozen_string_literal: true

# pkgdrill's stand-in for the type of puppetlabs-reboot. It asks for one reboot a run, at most.
reboot = Puppet::Type.newtype(:reboot) do
  singleton_class.attr_accessor :requested

  def pending?
    Puppet::Util::Execution.execute(%w[needs-restarting -r], failonfail: false).exitstatus == 1
  end

  def refresh
    request if self[:when] == :refreshed
  end

  def request
    return if self.class.requested

    self.class.requested = true
    Puppet::Application.stop! if self[:apply] == :immediately
    Puppet::Util::Execution.execute(['shutdown', '-r', "+#{self[:timeout].fdiv(60).ceil}", self[:message]])
  end

  newparam(:name, namevar: true)
end

reboot.newparam(:message) { defaultto 'Puppet is rebooting the computer' }
reboot.newparam(:onlyif)
reboot.newparam(:unless)

reboot.newparam(:timeout) do
  munge { |seconds| Integer(seconds.to_s, 10) }
  defaultto 60
end

reboot.newparam(:apply) do
  newvalues(:immediately, :finished)
  defaultto :immediately
end

reboot.newproperty(:when) do
  newvalues(:refreshed, :pending)
  defaultto :refreshed

  def retrieve
    should == :pending && resource.pending? ? :absent : should
  end

  def sync
    resource.request
    nil
  end
end
