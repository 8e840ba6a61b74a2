use autodiff_runtime::prelude::*;

#[differentiable]
fn pair(x: f64) -> (f64, f64) {
    (x, x * x)
}

#[differentiable]
fn product(x: f64, y: f64) -> f64 {
    x * y
}

fn not_a_scalar() {
    let _ = gradient!(pair, 1.0);
}

fn too_few_arguments() {
    let _ = gradient!(product, 1.0);
}

fn too_few_for_a_closure() {
    let _ = gradient!(|x: f64, y: f64| x * y, 1.0);
}

fn wrong_type() {
    let _ = gradient!(product, 1.0, "two");
}

fn called() {
    let _ = gradient!(product(1.0, 2.0));
}

fn direction_in_reverse_mode() {
    let _ = gradient!(product, 1.0 => 1.0, 2.0);
}

fn buffer_after_the_function(mut buffer: (f64, f64)) {
    gradient!(product => &mut buffer, 1.0, 2.0);
}

fn main() {}
