//! Second derivatives, nested operators and Jacobians, each against the program that it is built on.
//!
//! `cargo run --release -p benchmarks --bin composed`

#[path = "benchmarks/heap.rs"]
mod heap;
#[path = "benchmarks/measure.rs"]
mod measure;

use benchmarks::case::Kind;
use benchmarks::workloads::descent::MODES;
use benchmarks::workloads::{elliptic, forces, ht, kmeans, particle};

const ROUNDS: usize = 2;

fn main() -> Result<(), String> {
    if cfg!(debug_assertions) {
        eprintln!("warning: this is a debug build, so the times mean little; pass --release to cargo");
    }
    let mut cases = vec![
        ("kmeans k=100 n=10000 d=16: dir / cost".to_string(), kmeans::case(100, 10_000, 16)),
        ("ht V=10000 p=100: jacobian / objective".to_string(), ht::case(10_000, 100)),
    ];
    cases.extend(MODES.map(|(name, modes)| (format!("particle: {name} / by hand"), particle::case(modes))));
    cases.push(("216 atoms: gradient of a loss on forces / forces".to_string(), forces::case(6)));
    for (pattern, is_known) in [("new", false), ("known", true)] {
        for side in [1000, 316] {
            let name = format!("stencil {side}x{side}: sparse Jacobian, {pattern} pattern / residual");
            cases.push((name, elliptic::case(side, is_known)));
        }
    }
    for (name, case) in &cases {
        case.check().map_err(|reason| format!("the programs of `{name}` disagree. {reason}"))?;
    }

    println!("| | time | baseline | ratio | peak memory |\n|---|--:|--:|--:|--:|");
    for (name, case) in cases {
        let measured = measure::measure(&case, ROUNDS);
        let baseline = measured.get(&Kind::Plain).unwrap_or_else(|| &measured[&Kind::Hand]);
        let derivative = &measured[&Kind::Gradient];
        let [time, baseline] = [derivative, baseline].map(|it| 1e3 * it.seconds);
        let (ratio, megabytes) = (time / baseline, derivative.peak_bytes as f64 / 1e6);
        println!("| {name} | {time:.2} ms | {baseline:.3} ms | {ratio:.1} | {megabytes:.1} MB |");
    }
    Ok(())
}
