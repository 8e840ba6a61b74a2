use autodiff_runtime::prelude::*;

#[derive(Differentiable)]
struct String(f64);

#[differentiable]
fn slack(string: &String, span: f64) -> f64 {
    string.0 - span
}

#[derive(Differentiable)]
struct Vec<T>(T, T);

#[differentiable]
fn area(corner: Vec<f64>) -> f64 {
    corner.0 * corner.1
}

trait Float {
    fn sqrt(self) -> Self;
}

impl Float for f64 {
    fn sqrt(self) -> f64 {
        0.5 * (1.0 + self)
    }
}

#[differentiable]
fn rough_root(x: f64) -> f64 {
    Float::sqrt(x)
}

trait Add {
    fn add(self, other: Self) -> Self;
}

impl Add for f64 {
    fn add(self, other: f64) -> f64 {
        self * other / (self + other)
    }
}

#[differentiable]
fn in_parallel(x: f64) -> f64 {
    Add::add(x, 3.0)
}

fn main() {}
