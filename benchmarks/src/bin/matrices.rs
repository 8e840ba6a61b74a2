//! Gradients through matrices against their plain functions: a product of two 256 x 256 matrices, and the likelihood of a
//! Kalman filter on small static ones.
//!
//! `cargo run --release --package benchmarks --features matrices --bin matrices [-- part of a name]`
//!
//! The gradient of a product takes two more products, so its ratio cannot fall below 3.

use autodiff_runtime::prelude::*;
use nalgebra::{Const, DMatrix, DimMin, SMatrix, SVector};
use ndarray::Array2;
use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;
use std::hint::black_box;
use std::time::{Duration, Instant};

const SIZE: usize = 256;
const STEPS: usize = 100;
const RUNS: usize = 200;

#[differentiable]
fn with_nalgebra(a: &DMatrix<f64>, b: &DMatrix<f64>) -> f64 {
    (a * b).sum()
}

#[differentiable]
fn with_ndarray(a: &Array2<f64>, b: &Array2<f64>) -> f64 {
    a.dot(b).sum()
}

/// A linear Gaussian model with `N` states and `M` measurements.
#[derive(Clone, Differentiable)]
struct Model<const N: usize, const M: usize> {
    transition: SMatrix<f64, N, N>,
    process_noise: SMatrix<f64, N, N>,
    observation: SMatrix<f64, M, N>,
    measurement_noise: SMatrix<f64, M, M>,
}

/// The negative log-likelihood, as the textbook writes it.
#[differentiable(wrt(model))]
fn with_inverse<const N: usize, const M: usize>(model: &Model<N, M>, measurements: &[SVector<f64, M>]) -> f64
where
    Const<M>: DimMin<Const<M>, Output = Const<M>>,
{
    let (f, h) = (model.transition, model.observation);
    let (mut x, mut p) = (SVector::<f64, N>::zeros(), SMatrix::<f64, N, N>::identity());
    let mut total = 0.0;
    for z in measurements {
        x = f * x;
        p = f * p * f.transpose() + model.process_noise;
        let innovation = z - h * x;
        let s = h * p * h.transpose() + model.measurement_noise;
        let s_inverse = s.try_inverse().unwrap();
        let gain = p * h.transpose() * s_inverse;
        x += gain * innovation;
        p = (SMatrix::<f64, N, N>::identity() - gain * h) * p;
        total += 0.5 * (innovation.dot(&(s_inverse * innovation)) + s.determinant().ln());
    }
    total
}

/// The same, by a Cholesky factor.
#[differentiable(wrt(model))]
fn with_cholesky<const N: usize, const M: usize>(
    model: &Model<N, M>,
    measurements: &[SVector<f64, M>],
) -> f64 {
    let (f, h) = (model.transition, model.observation);
    let (mut x, mut p) = (SVector::<f64, N>::zeros(), SMatrix::<f64, N, N>::identity());
    let mut total = 0.0;
    for z in measurements {
        x = f * x;
        p = f * p * f.transpose() + model.process_noise;
        let innovation = z - h * x;
        let s = (h * p * h.transpose() + model.measurement_noise).cholesky().unwrap();
        let gain = s.solve(&(h * p)).transpose();
        x += gain * innovation;
        p -= gain * h * p;
        total += 0.5 * (innovation.dot(&s.solve(&innovation)) + s.ln_determinant());
    }
    total
}

fn entry(row: usize, column: usize) -> f64 {
    ((3 * row + 7 * column) as f64).sin()
}

fn problem<const N: usize, const M: usize>() -> (Model<N, M>, Vec<SVector<f64, M>>) {
    let model = Model {
        transition: SMatrix::<f64, N, N>::identity() * 0.8 + SMatrix::<f64, N, N>::from_fn(entry) * 0.03,
        process_noise: SMatrix::identity() * 0.1,
        observation: SMatrix::<f64, M, N>::identity() + SMatrix::<f64, M, N>::from_fn(entry) * 0.1,
        measurement_noise: SMatrix::identity() * 0.5,
    };
    (model, (0..STEPS).map(|step| SVector::from_fn(|row, _| entry(row, step))).collect())
}

struct Counting;

#[global_allocator]
static ALLOCATOR: Counting = Counting;

thread_local!(static ALLOCATIONS: Cell<usize> = const { Cell::new(0) });

// SAFETY: every request goes to the system allocator unchanged.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        ALLOCATIONS.set(ALLOCATIONS.get() + 1);
        // SAFETY: the caller's contract is the same.
        unsafe { System.alloc(layout) }
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        ALLOCATIONS.set(ALLOCATIONS.get() + 1);
        // SAFETY: the caller's contract is the same.
        unsafe { System.alloc_zeroed(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        // SAFETY: the caller's contract is the same.
        unsafe { System.dealloc(pointer, layout) }
    }
}

fn time<R>(call: &mut impl FnMut() -> R) -> Duration {
    let start = Instant::now();
    black_box(call());
    start.elapsed()
}

/// The two take turns, so that both meet the same load on the machine.
fn report<R>(name: &str, mut plain: impl FnMut() -> f64, mut gradient: impl FnMut() -> R) {
    if std::env::args().nth(1).is_some_and(|wanted| !name.contains(&wanted)) {
        return;
    }
    let best = |(a, b): (Duration, Duration), _| (a.min(time(&mut plain)), b.min(time(&mut gradient)));
    let (of_plain, of_gradient) = (0..RUNS).fold((Duration::MAX, Duration::MAX), best);
    ALLOCATIONS.set(0);
    time(&mut gradient);
    let (ratio, allocations) = (of_gradient.div_duration_f64(of_plain), ALLOCATIONS.get());
    println!("| {name} | {of_plain:.2?} | {of_gradient:.2?} | {ratio:.2} | {allocations} |");
}

macro_rules! measure {
    ($name:literal, $function:ident, $a:ident, $b:ident) => {
        let plain = || $function(black_box(&$a), &$b);
        report(concat!($name, ", new tangents"), plain, || gradient!($function, black_box(&$a), &$b));
        let (mut of_a, mut of_b) = ($a.zero_tangent(), $b.zero_tangent());
        report(concat!($name, ", reused buffers"), plain, || {
            gradient!($function, black_box(&$a) => &mut of_a, &$b => &mut of_b);
        });
    };
}

macro_rules! measure_filter {
    ($function:ident, $N:literal, $M:literal) => {
        let (model, measurements) = problem::<$N, $M>();
        report(
            concat!("Kalman ", stringify!($function), ", ", $N, " states, ", $M, " measurements"),
            || $function(black_box(&model), &measurements),
            || gradient!($function, black_box(&model), &measurements),
        );
    };
}

fn main() {
    println!("| | plain | gradient | ratio | allocations once warm |\n|---|--:|--:|--:|--:|");
    measure_filter!(with_inverse, 4, 2);
    measure_filter!(with_inverse, 6, 3);
    measure_filter!(with_cholesky, 4, 4);
    measure_filter!(with_cholesky, 6, 6);

    let (a, b) = (DMatrix::from_fn(SIZE, SIZE, entry), DMatrix::from_fn(SIZE, SIZE, |i, j| entry(j, i)));
    measure!("nalgebra", with_nalgebra, a, b);

    let [a, b] = [a, b].map(|matrix| Array2::from_shape_fn((SIZE, SIZE), |index| matrix[index]));
    measure!("ndarray", with_ndarray, a, b);
}
