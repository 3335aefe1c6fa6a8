# frozen_string_literal: true

Puppet::Type.newtype(:reboot) do
  @doc = "pkgdrill's stand-in for the type of puppetlabs-reboot. Asks for one reboot a run, at most."

  singleton_class.attr_accessor :requested

  newparam(:name, namevar: true)
  newparam(:message) { defaultto 'Puppet is rebooting the computer' }
  newparam(:onlyif)
  newparam(:unless)

  newparam(:timeout) do
    munge { |seconds| Integer(seconds.to_s, 10) }
    defaultto 60
  end

  newparam(:apply) do
    newvalues(:immediately, :finished)
    defaultto :immediately
  end

  newproperty(:when) do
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
end
