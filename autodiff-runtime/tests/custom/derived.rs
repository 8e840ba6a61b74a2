//! Rules whose higher derivatives come from their own bodies.

use autodiff_runtime::prelude::*;
use autodiff_runtime::sparse_hessian;

#[track_caller]
fn assert_close(found: &[f64], wanted: &[f64]) {
    let is_close = |(a, b): (&f64, &f64)| (a - b).abs() <= 1e-12 * (1.0 + b.abs());
    assert!(
        found.len() == wanted.len() && found.iter().zip(wanted).all(is_close),
        "{found:?} is not {wanted:?}"
    );
}

fn norm(xs: &[f64]) -> f64 {
    xs.iter().fold(0.0, |length, x| x.hypot(length))
}

#[derivative(of = norm, differentiable)]
fn norm_vjp(xs: &[f64]) -> (f64, impl Fn(f64) -> Vec<f64>) {
    let (length, kept) = (norm(xs), xs.to_vec());
    (length, move |v| kept.iter().map(|x| v * x / length).collect())
}

#[test]
fn a_pullback_that_uses_its_own_function_has_a_hessian() {
    // (I - x xᵀ / |x|²) / |x|
    let wanted = [16.0, -12.0, -12.0, 9.0].map(|entry| entry / 125.0);
    assert_close(hessian!(norm, &[3.0, 4.0]).as_slice(), &wanted);
    assert_close(&hvp!(norm, &[3.0, 4.0][..] => vec![0.0, 1.0]), &wanted[2..]);
    assert_close(&Vec::from_iter(sparse_hessian!(norm, &[3.0, 4.0]).entries().map(|it| it.2)), &wanted);
    assert_close(&gradient!(|xs: &[f64]| gradient!(norm, xs)[0], &[3.0, 4.0]), &wanted[..2]);
    assert_close(&jvp!(|xs: &[f64]| gradient!(norm, xs), &[3.0, 4.0] => vec![1.0, 0.0]).1, &wanted[..2]);
}

fn growth(x: f64, rate: f64) -> f64 {
    (rate * x).exp()
}

#[derivative(of = growth, wrt(x), differentiable)]
fn growth_vjp(x: f64, rate: f64) -> (f64, impl Fn(f64) -> f64) {
    let y = growth(x, rate);
    (y, move |v| v * rate * y)
}

fn wave(x: f64) -> f64 {
    x.sin()
}

#[derivative(of = wave, jvp, differentiable)]
fn wave_jvp(x: f64) -> (f64, impl Fn(f64) -> f64) {
    (wave(x), move |dx| dx * x.cos())
}

/// exp(2 x) sin x, which is the imaginary part of exp((2 + i) x).
#[differentiable]
fn ringing(x: f64) -> f64 {
    growth(x, 2.0) * wave(x)
}

#[differentiable]
fn first_in_reverse(x: f64) -> f64 {
    gradient!(ringing, x)
}

#[differentiable]
fn first_forward(x: f64) -> f64 {
    jvp!(ringing, x => 1.0).1
}

#[test]
fn both_kinds_of_rule_go_to_the_fourth_order_in_either_mode() {
    // (2 + i)ⁿ is 3 + 4i, 2 + 11i and -7 + 24i.
    let (x, at) = (0.3_f64, |re: f64, im: f64| 0.6_f64.exp() * (re * 0.3_f64.sin() + im * 0.3_f64.cos()));
    assert_close(&[gradient!(first_in_reverse, x), jvp!(first_forward, x => 1.0).1], &[at(3.0, 4.0); 2]);
    let third = [
        hessian!(first_in_reverse, x)[(0, 0)],
        hvp!(first_forward, x => 1.0),
        gradient!(|x: f64| hvp!(ringing, x => 1.0), x),
    ];
    assert_close(&third, &[at(2.0, 11.0); 3]);
    let fourth = [
        hessian!(|x: f64| gradient!(first_forward, x), x)[(0, 0)],
        hvp!(|x: f64| jvp!(first_in_reverse, x => 1.0).1, x => 1.0),
        gradient!(|x: f64| hessian!(first_in_reverse, x)[(0, 0)], x),
    ];
    assert_close(&fourth, &[at(-7.0, 24.0); 3]);
}

#[derive(Clone, Differentiable)]
struct Ball {
    radius: f64,
}

impl Ball {
    fn moments(&self, power: i32, density: f64) -> [f64; 2] {
        [density * self.radius.powi(power), density * density]
    }
}

#[derivative(of = Ball::moments, jvp, differentiable)]
fn moments_jvp(ball: &Ball, power: i32, density: f64) -> ([f64; 2], impl Fn(BallTangent, f64) -> [f64; 2]) {
    let r = ball.radius;
    (ball.moments(power, density), move |ball, more| {
        [
            density * f64::from(power) * r.powi(power - 1) * ball.radius + more * r.powi(power),
            2.0 * density * more,
        ]
    })
}

#[differentiable]
fn load(radius: f64, density: f64) -> f64 {
    let [mass, square] = Ball { radius }.moments(3, density);
    mass + 5.0 * square
}

#[test]
fn a_method_has_several_arguments_and_results() {
    // d r³ + 5 d²
    assert_eq!(hessian!(load, 2.0, 7.0).as_slice(), [84.0, 12.0, 12.0, 10.0]);
    assert_eq!(hvp!(|r: f64| load(r, 7.0), 2.0 => 1.0), 84.0);
    let by_radius = hessian!(|r: f64, d: f64| gradient!(load, r, d).0, 2.0, 7.0);
    assert_eq!(by_radius.as_slice(), [42.0, 12.0, 12.0, 0.0]);
}

#[test]
fn a_first_derivative_runs_the_rule_alone() {
    assert_eq!(gradient!(norm, &[3.0, 4.0]), [0.6, 0.8]);
    assert_eq!(jvp!(load, 2.0 => 1.0, 7.0).1, 84.0);
}

fn third_power<T: Scalar>(x: T) -> T {
    x * x * x
}

#[derivative(of = third_power, differentiable)]
fn third_power_vjp<T: Scalar>(x: T) -> (T, impl Fn(T) -> T) {
    (third_power(x), move |v| (v + v + v) * x * x)
}

#[test]
fn a_generic_rule_serves_both_precisions() {
    assert_eq!(hessian!(|x: f32| third_power(x), 2.0)[(0, 0)], 12.0);
    assert_eq!(hessian!(|x: f64| gradient!(|x: f64| third_power(x), x), 2.0)[(0, 0)], 6.0);
}

fn cubed_sparingly(x: f64) -> f64 {
    x * x * x
}

#[derivative(of = cubed_sparingly, differentiable)]
fn cubed_sparingly_vjp(x: f64) -> (f64, impl Fn(f64) -> f64) {
    (cubed_sparingly(x), move |v| if v == 0.0 { 0.0 } else { 3.0 * x * x * v })
}

#[test]
fn a_pullback_may_pass_over_a_zero() {
    let found = hessian!(|x: f64, y: f64| gradient!(|x: f64| y * cubed_sparingly(x), x), 2.0, 0.0);
    assert_eq!(found.as_slice(), [0.0, 12.0, 12.0, 0.0]);
}

thread_local!(static DRAWS: std::cell::Cell<u32> = const { std::cell::Cell::new(1) });

fn noisy_square(x: f64) -> f64 {
    f64::from(DRAWS.replace(DRAWS.get() + 1)) * x * x
}

#[derivative(of = noisy_square, differentiable)]
fn noisy_square_vjp(x: f64) -> (f64, impl Fn(f64) -> f64) {
    let value = noisy_square(x);
    (value, move |v| 2.0 * v * value / x)
}

#[test]
#[should_panic = "the rule `noisy_square_vjp` gave another closure when it ran again"]
fn a_rule_with_state_is_refused() {
    hessian!(noisy_square, 3.0);
}
