//! Tracking cost of a PID controller on a saturating motor.

use autodiff_runtime::prelude::*;

struct Rig {
    dt: f64,
    inertia: f64,
    max_torque: f64,
}

const RIG: Rig = Rig { dt: 0.05, inertia: 0.5, max_torque: 2.0 };

#[derive(Debug, Default, Differentiable)]
struct Pid {
    gains: [f64; 3],
    integral: f64,
    last_error: Option<f64>,
}

#[differentiable]
impl Pid {
    fn update(&mut self, error: f64, dt: f64) -> f64 {
        let [kp, ki, kd] = self.gains;
        let rate = match self.last_error {
            Some(last) => (error - last) / dt,
            None => 0.0,
        };
        self.integral += error * dt;
        self.last_error = Some(error);
        kp * error + ki * self.integral + kd * rate
    }

    #[no_derivative]
    fn report(&self) {
        println!("{self:?}");
    }
}

#[differentiable(wrt(pid))]
fn simulate(pid: &mut Pid, rig: &Rig) -> f64 {
    let (mut angle, mut speed, mut cost) = (0.0, 0.0, 0.0);
    for _ in 0..(3.0 / rig.dt) as usize {
        let error = 1.0 - angle;
        let demand = pid.update(error, rig.dt);
        let torque = demand.clamp(-rig.max_torque, rig.max_torque);
        speed += rig.dt * (torque - 0.8 * speed) / rig.inertia;
        angle += rig.dt * speed;
        cost += rig.dt * (error * error + 0.01 * torque * torque);
    }
    cost
}

#[differentiable]
fn objective(p: &[f64]) -> f64 {
    let mut pid = Pid { gains: [p[0], p[1], p[2]], ..Default::default() };
    let cost = simulate(&mut pid, &RIG);
    pid.report();
    cost
}

#[test]
fn has_its_derivatives() {
    acceptance::check!(objective, &[3.0, 1.2, 0.4]);
}
