//! The workloads: each is written as a user would write it, beside derivatives found without the library.
//!
//! llsq, lse, det, ode, gmm, ba, lstm, kmeans, ht, particle and saddle are GradBench's, and keep its names for
//! their parameters.

pub mod ba;
pub mod cholesky;
pub mod descent;
pub mod det;
pub mod dot;
pub mod elliptic;
pub mod forces;
pub mod gmm;
pub mod ht;
mod iterators;
pub mod kmeans;
pub mod llsq;
pub mod lse;
pub mod lstm;
pub mod natural;
pub mod ode;
pub mod particle;
pub mod pendulum;
pub mod saddle;
pub mod stencil;

use crate::case::{Builder, Case};
use natural::{formula, oscillator, ratings, rope, terrain, yields};

/// A workload at one size.
pub struct Benchmark {
    pub name: &'static str,
    /// Whether it runs only when asked for.
    pub is_large: bool,
    pub build: fn() -> Case,
}

const fn standard(name: &'static str, build: fn() -> Case) -> Benchmark {
    Benchmark { name, is_large: false, build }
}

const fn large(name: &'static str, build: fn() -> Case) -> Benchmark {
    Benchmark { name, is_large: true, build }
}

/// Every benchmark of a gradient, in the order of the report. Most large ones are ten times the work of a
/// standard one.
pub const BENCHMARKS: &[Benchmark] = &[
    standard("llsq n=8196", || Builder::new(llsq::Llsq { m: 128, n: 8196 }).taped().iterated().build()),
    standard("lse n=640000", || Builder::new(lse::Lse { n: 640_000 }).taped().build()),
    standard("gmm d=10 k=25", || Builder::new(gmm::Gmm::new(10, 25, 1000)).taped().curved().build()),
    standard("gmm d=20 k=25", || Builder::new(gmm::Gmm::new(20, 25, 1000)).taped().iterated().build()),
    standard("gmm d=32 k=25", || Builder::new(gmm::Gmm::new(32, 25, 1000)).build()),
    standard("det 9", || Builder::new(det::Det { ell: 9 }).build()),
    standard("ode n=10000 s=100", || ode::case(10_000, 100)),
    standard("ba residual", || Builder::new(ba::Residual).build()),
    standard("ba1 jacobian", || ba::jacobian_case(49, 7776, 31_843)),
    standard("lstm 4x4096", || Builder::new(lstm::Lstm::new(4, 4096, 14)).build()),
    standard("cholesky 200", || Builder::new(cholesky::Cholesky { order: 200 }).build()),
    standard("stencil 128x128 s=50", || Builder::new(stencil::Stencil { side: 128, steps: 50 }).build()),
    standard("pendulum", || Builder::new(pendulum::Pendulum).build()),
    standard("dot n=10000", || Builder::new(dot::Dot { n: 10_000 }).iterated().build()),
    standard("rope n=5000", || Builder::new(rope::Rope { knots: 5000 }).build()),
    standard("oscillator n=200", || Builder::new(oscillator::Oscillator { forces: 200 }).build()),
    standard("yields n=2000", || Builder::new(yields::Bonds { count: 2000 }).build()),
    standard("formula n=500", || Builder::new(formula::Fit::new(6, 500)).build()),
    standard("terrain 200x200", || Builder::new(terrain::Terrain { side: 200 }).build()),
    standard("ratings n=20000", || Builder::new(ratings::Ratings::new(300, 20_000)).build()),
    large("gmm d=64 k=100", || Builder::new(gmm::Gmm::new(64, 100, 1000)).build()),
    large("llsq n=81960", || Builder::new(llsq::Llsq { m: 128, n: 81_960 }).build()),
    large("lse n=6400000", || Builder::new(lse::Lse { n: 6_400_000 }).build()),
    large("gmm d=20 k=250", || Builder::new(gmm::Gmm::new(20, 250, 1000)).build()),
    large("det 10", || Builder::new(det::Det { ell: 10 }).build()),
    large("ode n=100000 s=100", || ode::case(100_000, 100)),
    large("ba7 jacobian", || ba::jacobian_case(93, 61_203, 287_451)),
    large("lstm 4x40960", || Builder::new(lstm::Lstm::new(4, 40_960, 14)).build()),
    large("cholesky 431", || Builder::new(cholesky::Cholesky { order: 431 }).build()),
    large("stencil 128x128 s=500", || Builder::new(stencil::Stencil { side: 128, steps: 500 }).build()),
    large("dot n=100000", || Builder::new(dot::Dot { n: 100_000 }).build()),
];
