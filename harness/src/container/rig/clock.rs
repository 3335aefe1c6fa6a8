//! The scenario's own time in a container.
//!
//! Only `sleep` and declared commands move it, and they take no real time. So a timeout or a deadline strikes at
//! the same point however busy the machine is. Real time counts too, for a command that really hangs.

use std::time::{Duration, Instant};

/// Real time on top of a limit, for the tools' own work.
const GRACE: Duration = Duration::from_secs(30);

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Limit {
    Deadline,
    Timeout,
}

#[derive(Debug, Clone, Copy)]
struct Due {
    left: Duration,
    really: Option<Instant>,
}

#[derive(Debug, Default)]
pub struct Clock {
    dues: [Option<Due>; 2],
}

impl Clock {
    const LIMITS: [Limit; 2] = [Limit::Deadline, Limit::Timeout];

    pub fn set(&mut self, limit: Limit, span: Option<Duration>) {
        let due = |left: Duration| Due { left, really: Instant::now().checked_add(left.saturating_add(GRACE)) };
        self.dues[limit as usize] = span.map(due);
    }

    /// Lets `span` pass, or as much of it as comes before a limit: then that limit is lifted and returned.
    pub fn pass(&mut self, span: Duration) -> Option<Limit> {
        let left = |limit: Limit| Some((self.dues[limit as usize]?.left, limit));
        let struck =
            Self::LIMITS.into_iter().filter_map(left).min_by_key(|(left, _)| *left).filter(|(left, _)| *left < span);
        let passed = struck.map_or(span, |(left, _)| left);
        self.dues.iter_mut().flatten().for_each(|due| due.left -= passed);
        struck.map(|(_, limit)| limit).inspect(|limit| self.set(*limit, None))
    }

    /// The limit that real time reaches first, and how soon.
    pub fn next_real(&self) -> Option<(Duration, Limit)> {
        let left = |limit: Limit| Some((self.dues[limit as usize]?.really?.duration_since(Instant::now()), limit));
        Self::LIMITS.into_iter().filter_map(left).min_by_key(|(left, _)| *left)
    }
}

#[cfg(test)]
mod tests {
    use rstest::rstest;

    use super::*;

    #[rstest]
    #[case::within_both(Some(500), Some(300), &[100, 200], &[])]
    #[case::sums_its_pauses(None, Some(300), &[200, 200], &[Limit::Timeout])]
    #[case::earlier_limit_first(Some(350), Some(300), &[400, 100], &[Limit::Timeout, Limit::Deadline])]
    #[case::deadline_first(Some(100), Some(300), &[200], &[Limit::Deadline])]
    #[case::no_limits(None, None, &[u64::MAX], &[])]
    fn limits_strike_in_order(
        #[case] deadline: Option<u64>,
        #[case] timeout: Option<u64>,
        #[case] pauses: &[u64],
        #[case] expected: &[Limit],
    ) {
        let mut clock = Clock::default();
        clock.set(Limit::Deadline, deadline.map(Duration::from_secs));
        clock.set(Limit::Timeout, timeout.map(Duration::from_secs));
        let struck: Vec<_> = pauses.iter().filter_map(|&seconds| clock.pass(Duration::from_secs(seconds))).collect();
        assert_eq!(struck, expected);
    }
}
