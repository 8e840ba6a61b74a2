//! The operator-overloading tape that gradients are compared with.
//!
//! It is echidna's bytecode tape at its best: recorded and optimised once, outside the timing, and then
//! replayed into a reused buffer. On llsq, lse and gmm that is faster than recording for each gradient, with
//! echidna or with the `reverse` crate.

use crate::case::Workload;
use echidna::BytecodeTape;
use std::collections::HashMap;
use std::sync::Mutex;
use std::thread::{self, ThreadId};

pub type Variable = echidna::BReverse64;

/// A workload that is also written for the tape.
pub trait Taped: Workload {
    /// The function of the point's flat form, up to a constant term.
    fn record(&self, flat: &[Variable]) -> Variable;
}

struct Recording {
    tape: BytecodeTape<f64>,
    adjoints: Vec<f64>,
}

/// Keeps a recording for each thread, so that a new thread's peak memory includes its tape.
#[derive(Default)]
pub(crate) struct Replayer(Mutex<HashMap<ThreadId, Recording>>);

impl Replayer {
    pub(crate) fn gradient(&self, workload: &impl Taped, flat: &[f64]) -> Vec<f64> {
        let mut recordings = self.0.lock().expect("a panic ends the benchmark");
        let recording = recordings.entry(thread::current().id()).or_insert_with(|| {
            let (mut tape, _) = echidna::record(|variables| workload.record(variables), flat);
            tape.optimize();
            Recording { tape, adjoints: Vec::new() }
        });
        recording.tape.gradient_with_buf(flat, &mut recording.adjoints)
    }
}
