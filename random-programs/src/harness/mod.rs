//! What runs inside a batch's executable. The oracle and the comparison are compiled once for each float.
#![allow(clippy::duplicate_mod, clippy::unnecessary_cast)]

use crate::verdict::Verdict;
use std::panic::{self, AssertUnwindSafe};
use std::sync::mpsc;
use std::time::Duration;
use std::{env, thread};

#[path = "."]
pub mod double {
    pub type Real = f64;
    pub mod compare;
    pub mod dual;
}

#[path = "."]
pub mod single {
    pub type Real = f32;
    pub mod compare;
    pub mod dual;
}

/// Long enough for a busy machine under valgrind.
const PATIENCE: Duration = Duration::from_secs(60);

/// A panic with one of these words is a refusal.
const WAYS_OUT: &[&str] =
    &["without_derivative", "#[differentiable", "#[derivative", "no_derivative", "rename"];

/// One call of one program, but for its floats.
#[derive(Clone, Copy, Debug)]
pub struct Case {
    pub program: usize,
    pub n: usize,
    pub k: usize,
    /// One bit for each argument that is passed as a constant.
    pub constants: usize,
    /// 1 if `b` is `a`, and 2 if `b` is a part of `w`.
    pub sharing: usize,
    /// Whether some floats are zero, infinite or NaN.
    pub has_extremes: bool,
}

/// The `main` of a batch. It prints a verdict for each program whose number is an argument.
pub fn main(judge: fn(usize) -> Verdict) {
    panic::set_hook(Box::new(|_| {}));
    for argument in env::args().skip(1) {
        let program = argument.parse().expect("a program's number");
        // In a thread of its own, a program inherits no other's workspace, and can be timed.
        let (sender, receiver) = mpsc::channel();
        let worker = thread::spawn(move || sender.send(attempt(|| judge(program)).unwrap_or_else(|it| it)));
        let Ok(verdict) = receiver.recv_timeout(PATIENCE) else {
            return println!("{}", Verdict::Crashed("it does not end".into()));
        };
        drop(worker.join());
        println!("{verdict}");
    }
}

/// Turns a panic into a verdict.
fn attempt<T>(run: impl FnOnce() -> T) -> Result<T, Verdict> {
    panic::catch_unwind(AssertUnwindSafe(run)).map_err(|payload| {
        let text = payload.downcast_ref::<String>().map(String::as_str);
        let why = format!("panic: {}", text.or(payload.downcast_ref().copied()).unwrap_or("no message"));
        let names_way_out = WAYS_OUT.iter().any(|way| why.to_lowercase().contains(way));
        if names_way_out { Verdict::Refused(why) } else { Verdict::Crashed(why) }
    })
}
