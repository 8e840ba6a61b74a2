//! What a call through the link-time table adds to the same rule reached statically.
//!
//! `cargo run --release --package benchmarks --bin linked_call`

use autodiff_runtime::prelude::*;
use std::alloc::{GlobalAlloc, Layout, System};
use std::hint::black_box;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Instant;

const CALLS: usize = 1000;
const RUNS: usize = 10_000;

struct Counting;

static ALLOCATIONS: AtomicUsize = AtomicUsize::new(0);

// SAFETY: every request goes to the system's allocator unchanged.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        ALLOCATIONS.fetch_add(1, Ordering::Relaxed);
        // SAFETY: the caller's promise.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, memory: *mut u8, layout: Layout) {
        // SAFETY: the caller's promise.
        unsafe { System.dealloc(memory, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Counting = Counting;

unsafe extern "C" {
    safe fn fabs(x: f64) -> f64;
}

fn parabola(x: f64) -> f64 {
    x * (1.0 - x) + 0.25
}

#[derivative(of = parabola)]
fn parabola_vjp(x: f64) -> (f64, impl Fn(f64) -> f64) {
    (parabola(x), move |v| v * (1.0 - 2.0 * x))
}

/// Defines a function that feeds `$step` its own result, `CALLS` times.
macro_rules! iterated {
    ($name:ident, $step:path $(, $($options:tt)+)?) => {
        #[differentiable($($($options)+)?)]
        fn $name(mut x: f64) -> f64 {
            for _ in 0..CALLS {
                // The sum keeps the cotangent from vanishing, which would skip the pullbacks.
                x += 1e-3 * $step(x);
            }
            x
        }
    };
}

#[differentiable]
fn marked_abs(x: f64) -> f64 {
    x.abs()
}

iterated!(static_rule, parabola);
iterated!(linked_rule, parabola, linked(parabola));
iterated!(static_built_in, marked_abs);
iterated!(linked_built_in, fabs);

/// Nanoseconds for each call in one run.
fn time(derivative: &dyn Fn(f64) -> f64) -> f64 {
    let start = Instant::now();
    black_box(derivative(black_box(0.3)));
    start.elapsed().as_secs_f64() * 1e9 / CALLS as f64
}

/// Prints the best of many short runs, which alternate so that both routes meet the same noise.
fn compare(name: &str, direct: impl Fn(f64) -> f64, linked: impl Fn(f64) -> f64) {
    // These runs also size the workspace.
    (0..8).for_each(|_| assert_eq!(direct(0.3), linked(0.3), "the two routes disagree"));
    let before = ALLOCATIONS.load(Ordering::Relaxed);
    let better = |(a, b): (f64, f64), _| (a.min(time(&direct)), b.min(time(&linked)));
    let (direct, linked) = (0..RUNS).fold((f64::INFINITY, f64::INFINITY), better);
    let allocations = ALLOCATIONS.load(Ordering::Relaxed) - before;
    println!("{name:<24}{direct:>10.1}{linked:>10.1}{:>10.1}{allocations:>13}", linked - direct);
}

fn main() {
    println!(
        "{:<24}{:>10}{:>10}{:>10}{:>13}",
        "ns for each call", "static", "linked", "added", "allocations"
    );
    compare("user's VJP, reverse", |x| gradient!(static_rule, x), |x| gradient!(linked_rule, x));
    compare("user's VJP, forward", |x| jvp!(static_rule, x => 1.0).1, |x| jvp!(linked_rule, x => 1.0).1);
    compare("C's fabs, reverse", |x| gradient!(static_built_in, x), |x| gradient!(linked_built_in, x));
    compare(
        "C's fabs, forward",
        |x| jvp!(static_built_in, x => 1.0).1,
        |x| jvp!(linked_built_in, x => 1.0).1,
    );
}
