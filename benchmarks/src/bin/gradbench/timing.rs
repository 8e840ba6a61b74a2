//! Repeats a computation for as long as a request asks.

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use std::hint::black_box;
use std::time::Instant;

#[derive(Clone, Copy, Deserialize)]
#[serde(default)]
pub struct Runs {
    min_runs: usize,
    min_seconds: f64,
}

impl Default for Runs {
    fn default() -> Self {
        Self { min_runs: 1, min_seconds: 1.0 }
    }
}

pub struct Evaluation {
    pub output: Value,
    /// The time of each run.
    pub nanoseconds: Vec<u64>,
}

impl Runs {
    pub const ONCE: Self = Self { min_runs: 1, min_seconds: 0.0 };

    /// Times `compute`, whose result is the output.
    pub fn time<R: Serialize>(self, compute: impl Fn() -> R) -> Evaluation {
        self.time_then(compute, |result| json!(result))
    }

    /// Times `compute`, and has `present` make the output from its last result.
    pub fn time_then<R>(self, compute: impl Fn() -> R, present: impl FnOnce(R) -> Value) -> Evaluation {
        let (mut nanoseconds, mut seconds) = (Vec::new(), 0.0);
        loop {
            let start = Instant::now();
            let result = black_box(black_box(&compute)());
            let elapsed = start.elapsed();
            nanoseconds.push(elapsed.as_nanos() as u64);
            seconds += elapsed.as_secs_f64();
            if nanoseconds.len() >= self.min_runs && seconds >= self.min_seconds {
                return Evaluation { output: present(result), nanoseconds };
            }
        }
    }
}
