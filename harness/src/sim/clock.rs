//! Virtual time, and the two limits on it: a command's timeout and the step's deadline.

use std::time::Duration;

/// It holds only what is left of each limit, so that two hosts between steps have equal clocks.
#[derive(Debug, Clone, Default)]
pub struct Clock {
    pub deadline: Option<Duration>,
    timeout: Option<Duration>,
    timed_out: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Wait {
    Over,
    TimedOut,
    PastDeadline,
}

impl Clock {
    /// Starts a command, and tells whether the one before it had timed out.
    pub fn restart_timeout(&mut self, timeout: Option<Duration>) -> bool {
        self.timeout = timeout.filter(|timeout| !timeout.is_zero());
        std::mem::take(&mut self.timed_out)
    }

    pub fn timed_out(&self) -> bool {
        self.timed_out
    }

    pub fn is_limited(&self) -> bool {
        !self.timed_out && self.deadline.or(self.timeout).is_some()
    }

    pub fn pass(&mut self, duration: Duration) -> Wait {
        // What outlives a timeout runs beside the agent, and takes none of its time.
        if self.timed_out {
            return Wait::Over;
        }
        let passed = [self.deadline, self.timeout].into_iter().flatten().fold(duration, Duration::min);
        for left in [&mut self.deadline, &mut self.timeout].into_iter().flatten() {
            *left -= passed;
        }
        if passed == duration {
            Wait::Over
        } else if self.deadline == Some(Duration::ZERO) {
            Wait::PastDeadline
        } else {
            self.timed_out = true;
            Wait::TimedOut
        }
    }
}
