//! Steers a probe between two planets to a soft stop on its target, by differentiating its whole flight.
//!
//! `cargo run --release -p examples --bin probe [FILE]` plots the flight before and after, in `probe.svg`
//! unless another file is named.

mod flight;
mod plot;
mod vector;

use autodiff_runtime::prelude::*;
use flight::{Mission, Plan, Planet, Probe, Wind};
use std::process::ExitCode;
use vector::Vector;

const BURNS: usize = 20;
const ITERATIONS: usize = 1000;
const PLANETS: [Planet; 2] = [
    Planet { centre: Vector { x: 3.0, y: -0.4 }, radius: 0.8, mass: 1.2 },
    Planet { centre: Vector { x: 7.0, y: 0.9 }, radius: 0.6, mass: 0.8 },
];

fn mission() -> Mission {
    Mission {
        launch: Probe { position: Vector::ZERO, velocity: Vector { x: 0.8, y: 0.5 } },
        target: Vector { x: 10.0, y: 0.0 },
        forces: vec![
            Box::new(PLANETS[0]),
            Box::new(PLANETS[1]),
            Box::new(Wind { velocity: Vector { x: 0.0, y: -0.5 }, drag: 0.05 }),
        ],
    }
}

fn coasting() -> Plan {
    Plan { burns: vec![Vector::ZERO; BURNS] }
}

/// Gradient descent with momentum. Near a planet the gradient is very steep, so its length is capped.
fn optimise(mut plan: Plan, mission: &Mission) -> Plan {
    let mut velocity = gradient!(Plan::cost, &plan, mission);
    velocity.scale_by(0.0);
    for _ in 0..ITERATIONS {
        let gradient = gradient!(Plan::cost, &plan, mission);
        let steepness = gradient.inner_product(&gradient).sqrt();
        velocity.scale_by(0.95);
        velocity.add_scaled(-0.002 / steepness.max(1.0), &gradient);
        plan.move_by(&velocity);
    }
    plan
}

/// The distance from the target and the speed, at the end of the flight.
fn arrival(plan: &Plan, mission: &Mission) -> (f64, f64) {
    let probe = plan.fly(mission).pop().expect("a path includes the launch");
    ((probe.position - mission.target).length(), probe.velocity.length())
}

fn main() -> ExitCode {
    let file = std::env::args().nth(1).unwrap_or("probe.svg".into());
    let mission = mission();
    let plans = [("Before", &coasting()), ("After", &optimise(coasting(), &mission))];
    for (title, plan) in plans {
        let (cost, (miss, speed)) = (plan.cost(&mission), arrival(plan, &mission));
        println!("{title}: cost {cost:.3}; the probe ends {miss:.3} from the target, at speed {speed:.3}.");
    }
    if let Err(error) = plot::draw(&mission, &PLANETS, plans).and_then(|svg| Ok(std::fs::write(&file, svg)?))
    {
        eprintln!("error: cannot write {file}: {error}");
        return ExitCode::FAILURE;
    }
    println!("Wrote {file}.");
    ExitCode::SUCCESS
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_gradient_matches_differences() {
        let (mission, plan) = (mission(), coasting());
        let gradient = gradient!(Plan::cost, &plan, &mission);
        for burn in 0..BURNS {
            let slope = |direction: Vector| {
                let cost_at = |offset: f64| {
                    let mut moved = plan.clone();
                    moved.burns[burn] += direction * offset;
                    moved.cost(&mission)
                };
                (cost_at(1e-6) - cost_at(-1e-6)) / 2e-6
            };
            let expected =
                Vector { x: slope(Vector { x: 1.0, y: 0.0 }), y: slope(Vector { x: 0.0, y: 1.0 }) };
            assert!((gradient.burns[burn] - expected).length() < 1e-6 * expected.length(), "burn {burn}");
        }
    }

    #[test]
    fn the_optimised_flight_stops_on_the_target_and_clears_the_planets() {
        let mission = mission();
        let plan = optimise(coasting(), &mission);
        let (miss, speed) = arrival(&plan, &mission);
        assert!(miss < 0.1 && speed < 0.1, "it ends {miss} away, at speed {speed}");
        for probe in plan.fly(&mission) {
            assert!(PLANETS.iter().all(|planet| (probe.position - planet.centre).length() > planet.radius));
        }
        let svg = plot::draw(&mission, &PLANETS, [("Before", &coasting()), ("After", &plan)]).unwrap();
        assert!(svg.contains("After: cost") && svg.trim_end().ends_with("</svg>"));
    }
}
