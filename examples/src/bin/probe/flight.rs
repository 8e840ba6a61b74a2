//! The simulation: a probe of unit mass flies under its own thrust and the forces around it.

use crate::vector::Vector;
use autodiff_runtime::prelude::*;

const TIME_STEP: f64 = 0.05;
const STEPS_IN_A_BURN: usize = 8;
const PRICE_OF_FUEL: f64 = 0.02;

#[derive(Clone, Copy, Differentiable)]
pub struct Probe {
    pub position: Vector,
    pub velocity: Vector,
}

#[differentiable]
pub trait Force {
    fn on(&self, probe: &Probe) -> Vector;

    /// What it costs, for each unit of time, to be where the probe is.
    fn hazard(&self, _probe: &Probe) -> f64 {
        0.0
    }
}

#[derive(Clone, Copy, Differentiable)]
pub struct Planet {
    pub centre: Vector,
    pub radius: f64,
    pub mass: f64,
}

#[differentiable]
impl Force for Planet {
    /// The pull of a uniform ball: inverse-square outside, and linear inside.
    fn on(&self, probe: &Probe) -> Vector {
        let offset = self.centre - probe.position;
        offset * (self.mass / offset.length().max(self.radius).powi(3))
    }

    fn hazard(&self, probe: &Probe) -> f64 {
        let intrusion = 1.5 * self.radius - (self.centre - probe.position).length();
        if intrusion > 0.0 { 20.0 * intrusion * intrusion } else { 0.0 }
    }
}

/// A stream of gas, with quadratic drag.
#[derive(Differentiable)]
pub struct Wind {
    pub velocity: Vector,
    pub drag: f64,
}

#[differentiable]
impl Force for Wind {
    fn on(&self, probe: &Probe) -> Vector {
        let relative = self.velocity - probe.velocity;
        relative * (self.drag * relative.length())
    }
}

pub struct Mission {
    pub launch: Probe,
    pub target: Vector,
    pub forces: Vec<Box<dyn Force>>,
}

/// The controls: one steady thrust for each burn.
#[derive(Clone, Differentiable)]
pub struct Plan {
    pub burns: Vec<Vector>,
}

#[differentiable]
impl Plan {
    /// The probe after every step of the semi-implicit Euler method.
    #[differentiable(wrt(self))]
    pub fn fly(&self, mission: &Mission) -> Vec<Probe> {
        let mut probe = mission.launch;
        let mut path = vec![probe];
        for &thrust in &self.burns {
            for _ in 0..STEPS_IN_A_BURN {
                let mut acceleration = thrust;
                for force in &mission.forces {
                    acceleration += force.on(&probe);
                }
                probe.velocity += acceleration * TIME_STEP;
                probe.position += probe.velocity * TIME_STEP;
                path.push(probe);
            }
        }
        path
    }

    /// Least for a flight that ends at rest on the target, keeps clear of hazards and burns little.
    #[differentiable(wrt(self))]
    pub fn cost(&self, mission: &Mission) -> f64 {
        let path = self.fly(mission);
        let arrival = path[path.len() - 1];
        let mut cost =
            (arrival.position - mission.target).squared_length() + arrival.velocity.squared_length();
        for probe in &path {
            for force in &mission.forces {
                cost += force.hazard(probe) * TIME_STEP;
            }
        }
        for thrust in &self.burns {
            cost += PRICE_OF_FUEL * thrust.squared_length() * STEPS_IN_A_BURN as f64 * TIME_STEP;
        }
        cost
    }
}
