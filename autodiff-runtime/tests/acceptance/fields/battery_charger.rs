//! A battery charger as a state machine, with a builder and a log that carries no derivative.

use autodiff_runtime::prelude::*;
use std::mem;

type Amps = f64;
type Ticks = u32;

#[derive(Clone, Debug, Default, Differentiable)]
enum Phase {
    #[default]
    Idle,
    Bulk(Amps, Ticks),
    Taper {
        current: Amps,
    },
}

#[derive(Default, Differentiable)]
struct Charger {
    phase: Phase,
    charge: f64,
    leak: Option<f64>,
    #[no_derivative]
    log: Vec<String>,
}

#[differentiable]
impl Charger {
    const BULK_TICKS: Ticks = 3;

    fn with_leak(mut self, leak: f64) -> Self {
        self.leak = Some(leak);
        self
    }
    fn charge_mut(&mut self) -> &mut f64 {
        &mut self.charge
    }
    fn is_tapering(&self) -> bool {
        matches!(self.phase, Phase::Taper { current } if current > 0.0)
    }

    fn tick(&mut self, limit: Amps, decay: f64) -> &mut Self {
        self.phase = match mem::take(&mut self.phase) {
            Phase::Idle => Phase::Bulk(limit, 0),
            Phase::Bulk(current, ticks @ ..Self::BULK_TICKS) => Phase::Bulk(current, ticks + 1),
            Phase::Bulk(current, _) | Phase::Taper { current } => Phase::Taper { current: current * decay },
        };
        if let Phase::Bulk(ref current, _) | Phase::Taper { ref current } = self.phase {
            self.charge += 0.1 * current;
        }
        *self.charge_mut() *= 1.0 - self.leak.unwrap_or_default();
        self.log.push(format!("{:?} at {:.2}", self.phase, self.charge));
        self
    }
}

#[differentiable]
fn objective(p: &[f64]) -> f64 {
    let mut charger = Charger::default().with_leak(p[2]);
    while !charger.is_tapering() {
        charger.tick(p[0], p[1]);
    }
    charger.tick(p[0], p[1]).tick(p[0], p[1] * p[1]);
    let Charger { charge, log, .. } = charger;
    charge / log.len() as f64
}

#[test]
fn has_its_derivatives() {
    acceptance::check!(objective, &[2.0, 0.7, 0.02]);
}
