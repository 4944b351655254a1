//! A bound on the requests in flight that halves at a rate limit and grows back by one each round.

use std::sync::Mutex;
use std::time::Duration;

use tokio::sync::Semaphore;
use tokio::time::{Instant, sleep_until};

use super::lock;

pub struct Throttle {
    most: usize,
    free: Semaphore,
    state: Mutex<State>,
}

struct State {
    limit: usize,
    /// Slots in use that are withdrawn when they come back.
    surplus: usize,
    successes: usize,
    /// Goes up at each cut, so that the refusals of one burst count as one.
    round: u64,
    /// Cuts since the last success.
    strikes: u32,
    paused_until: Instant,
}

/// Leave to have one request in flight.
pub struct Slot<'a> {
    throttle: &'a Throttle,
    round: u64,
}

impl Throttle {
    pub fn new(most: usize) -> Self {
        let state = State { limit: most, surplus: 0, successes: 0, round: 0, strikes: 0, paused_until: Instant::now() };
        Self { most, free: Semaphore::new(most), state: Mutex::new(state) }
    }

    pub async fn slot(&self) -> Slot<'_> {
        loop {
            self.free.acquire().await.expect("the semaphore is never closed").forget();
            let mut slot = Slot { throttle: self, round: 0 };
            while let Some(end) = self.pause() {
                sleep_until(end).await;
            }
            let state = lock(&self.state);
            if state.surplus == 0 {
                slot.round = state.round;
                return slot;
            }
        }
    }

    fn pause(&self) -> Option<Instant> {
        Some(lock(&self.state).paused_until).filter(|end| *end > Instant::now())
    }
}

impl Slot<'_> {
    pub fn succeeded(&self) {
        let mut state = lock(&self.throttle.state);
        state.strikes = 0;
        state.successes += 1;
        if state.successes >= state.limit && state.limit < self.throttle.most {
            state.successes = 0;
            state.limit += 1;
            self.throttle.give_back(&mut state);
        }
    }

    /// Cuts the limit, and returns how often that has happened since the last success.
    pub fn rate_limited(&self) -> u32 {
        let mut state = lock(&self.throttle.state);
        if self.round == state.round {
            let cut = state.limit / 2;
            state.limit -= cut;
            state.surplus += cut - self.throttle.free.forget_permits(cut);
            state.successes = 0;
            state.round += 1;
            state.strikes += 1;
        }
        state.strikes
    }

    /// Holds back every request that has not yet started.
    pub fn pause_all(&self, wait: Duration) {
        let mut state = lock(&self.throttle.state);
        state.paused_until = state.paused_until.max(Instant::now() + wait);
    }
}

impl Throttle {
    fn give_back(&self, state: &mut State) {
        match state.surplus.checked_sub(1) {
            Some(surplus) => state.surplus = surplus,
            None => self.free.add_permits(1),
        }
    }
}

impl Drop for Slot<'_> {
    fn drop(&mut self) {
        self.throttle.give_back(&mut lock(&self.throttle.state));
    }
}
