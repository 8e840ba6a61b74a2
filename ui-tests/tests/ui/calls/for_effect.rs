use autodiff_runtime::prelude::*;
use std::sync::Mutex;

static PRESSURE: Mutex<f64> = Mutex::new(1.0);

fn log(x: f64) {
    println!("{x}");
}

fn pressurise(to: f64) {
    *PRESSURE.lock().unwrap() = to;
}

#[derive(Differentiable)]
struct Probe(f64);

impl Probe {
    fn report(&self) {
        log(self.0);
    }
}

#[differentiable]
fn logged(x: f64) -> f64 {
    log(x);
    x * x
}

#[differentiable]
fn through_a_global(x: f64) -> f64 {
    pressurise(2.0 * x);
    x + *PRESSURE.lock().unwrap()
}

#[differentiable]
fn reported(x: f64) -> f64 {
    let probe = Probe(x);
    probe.report();
    probe.0
}

fn main() {}
