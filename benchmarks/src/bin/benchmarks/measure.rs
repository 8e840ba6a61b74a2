//! Times a case's programs in turn, round after round, so that a noisy machine slows them all alike.

use crate::heap::peak_bytes;
use benchmarks::case::{Case, Kind, Program};
use std::collections::BTreeMap;
use std::time::{Duration, Instant};

/// A batch of calls lasts at least this long, so that reading the clock costs nothing beside it.
const BATCH: Duration = Duration::from_micros(200);
/// A program's turn lasts at least this long.
const TURN: Duration = Duration::from_millis(20);
/// And has at least this many batches, since the first find the caches and any workspace cold.
const BATCHES_IN_A_TURN: usize = 3;

pub struct Measurement {
    /// The least time for one call.
    pub seconds: f64,
    pub peak_bytes: usize,
}

pub type Measurements = BTreeMap<Kind, Measurement>;

pub fn measure(case: &Case, rounds: usize) -> Measurements {
    let mut timers: Vec<_> = case.programs().map(|(kind, program)| (kind, Timer::new(program))).collect();
    for _ in 0..rounds {
        timers.iter_mut().for_each(|(_, timer)| timer.take_turn());
    }
    let finish = |timer: Timer| Measurement { seconds: timer.least, peak_bytes: peak_bytes(timer.program) };
    timers.into_iter().map(|(kind, timer)| (kind, finish(timer))).collect()
}

struct Timer<'a> {
    program: &'a dyn Program,
    calls: u64,
    least: f64,
}

impl<'a> Timer<'a> {
    fn new(program: &'a dyn Program) -> Self {
        Self { program, calls: 1, least: f64::INFINITY }
    }

    fn take_turn(&mut self) {
        let (turn, mut batches) = (Instant::now(), 0);
        while batches < BATCHES_IN_A_TURN || turn.elapsed() < TURN {
            let batch = Instant::now();
            self.program.repeat(self.calls);
            let elapsed = batch.elapsed();
            if elapsed < BATCH {
                self.calls *= 2;
            } else {
                self.least = self.least.min(elapsed.as_secs_f64() / self.calls as f64);
                batches += 1;
            }
        }
    }
}
