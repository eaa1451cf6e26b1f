//! The 5150's memory refresh: each rising edge of timer 1 asks the DMA controller for one transfer. Nothing ticks here.
//! The requests are worked out from the clock, and the controller catches up when its ports or the timer's are used.

use crate::chips::dma::Dma;
use crate::saved::{stored_struct, v2};

const CHANNEL: usize = 0;
/// Later than any run, for a request that never comes.
const NEVER: u64 = 1 << 62;

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Refresh {
    pub dma: Dma,
    /// The CPU clock of the last request that the controller has caught up with.
    served: u64,
    /// That of the next request, and the clocks from each later one to the next.
    next: u64,
    period: u64,
}

stored_struct!(Refresh => v2::Refresh { dma, served, next, period }, "the refresh", |refresh| {
    refresh.served.max(refresh.next) <= NEVER && (1..=NEVER).contains(&refresh.period)
});

impl Refresh {
    pub fn new() -> Refresh {
        Refresh { dma: Dma::refreshing(), served: 0, next: NEVER, period: NEVER }
    }

    /// How many requests have come since the last catching up, until `clock`.
    #[inline]
    fn requests_until(&self, clock: u64) -> u64 {
        clock.checked_sub(self.next).map_or(0, |since| since / self.period + 1)
    }

    /// Whether there has certainly been no request in the `clocks` up to `clock`.
    #[inline(always)]
    pub fn was_quiet(&self, clock: u64, clocks: u64) -> bool {
        clock.checked_sub(self.next).and_then(|since| since.checked_rem(self.period)) >= Some(clocks)
    }

    /// The clock of the last request until `clock` that the controller serves.
    #[inline]
    pub fn last_request(&self, clock: u64) -> u64 {
        match self.requests_until(clock).min(self.dma.transfers_left(CHANNEL)) {
            0 => self.served,
            count => self.next + (count - 1) * self.period,
        }
    }

    pub fn catch_up(&mut self, clock: u64) {
        let requests = self.requests_until(clock);
        self.served = self.last_request(clock);
        self.dma.transfer(CHANNEL, requests.min(self.dma.transfers_left(CHANNEL)));
        self.next = NEVER.min(self.next + requests * self.period);
    }

    /// Sets the requests to come. With no `period` there is only the one.
    pub fn schedule(&mut self, next: Option<u64>, period: Option<u64>) {
        (self.next, self.period) = (next.map_or(NEVER, |next| next.min(NEVER)), period.unwrap_or(NEVER));
    }
}
