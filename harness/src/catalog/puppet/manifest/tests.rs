//! The expected values are what Puppet 8.10's compiler gives.
