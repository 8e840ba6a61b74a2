//! Operators inside derivatives. Central differences of the plain function, whose inner operator runs alone, are the oracle.

use crate::assert_panics;
use autodiff_runtime::{check, prelude::*};

#[differentiable]
fn field(p: &[f64], x: &[f64]) -> f64 {
    (p[0] * x[0]).sin() * x[1].powi(3) + (p[1] * x[0] / x[1]).exp()
}

#[differentiable]
fn flow(p: &[f64], x: &[f64]) -> Vec<f64> {
    vec![field(p, x), p[0] * x[0].hypot(x[1]), x[1].ln()]
}

#[differentiable]
fn each_operator(p: &[f64]) -> Vec<f64> {
    let x = [p[0] * p[1], 1.0 + p[1]];
    let mut all = gradient!(|x: &[f64]| field(p, x), &x);
    let (value, (in_p, in_x)) = value_and_gradient!(field, p, &x);
    all.extend([value, in_p[1], in_x[0]]);
    let (image, along) = jvp!(|x: &[f64]| flow(p, x), &x => vec![p[1], 2.0]);
    let (_, pullback) = vjp!(|x: &[f64]| flow(p, x), &x);
    all.extend(pullback(image));
    all.extend(along);
    all.extend(hvp!(|x: &[f64]| field(p, x), &x => p.to_vec()));
    let (slopes, product) = autodiff_runtime::gradient_and_hvp!(|x: &[f64]| field(p, x), &x => p.to_vec());
    all.extend([slopes[0] * product[1], slopes[1]]);
    let (first, second) = (jacobian!(|x: &[f64]| flow(p, x), &x), hessian!(field, p, &x));
    all.extend([first[(2, 1)], first.row(1)[0], second.as_slice()[second.columns() + 2]]);
    all.extend(first.into_vec());
    all
}

#[test]
fn each_operator_nests_in_both_modes() {
    check::derivatives!(each_operator, &[0.7, 0.4][..]).unwrap();
}

#[test]
fn each_operator_nests_in_a_second_derivative() {
    let weighted = |p: &[f64]| hvp!(|p: &[f64]| each_operator(p).iter().sum::<f64>(), p => vec![1.0, 0.0]);
    let slope = |step: f64| gradient!(|p: &[f64]| each_operator(p).iter().sum::<f64>(), &[0.7 + step, 0.4]);
    let (product, ahead, behind) = (weighted(&[0.7, 0.4]), slope(1e-5), slope(-1e-5));
    for i in 0..2 {
        assert!((product[i] / ((ahead[i] - behind[i]) / 2e-5) - 1.0).abs() < 1e-7, "{product:?}");
    }
}

#[test]
fn perturbations_are_not_confused() {
    // d/dx (x · d/dy (x y² at y = x)) = d/dx 2x³.
    assert_eq!(gradient!(|x: f64| x * gradient!(|y: f64| x * y * y, x), 2.0), 24.0);
    assert_eq!(gradient!(|x: f64| x * jvp!(|y: f64| x * y * y, x => 1.0).1, 2.0), 24.0);
    assert_eq!(jvp!(|x: f64| x * gradient!(|y: f64| x * y * y, x), 2.0 => 1.0), (16.0, 24.0));
    assert_eq!(jvp!(|x: f64| x * jvp!(|y: f64| x * y * y, x => 1.0).1, 2.0 => 1.0), (16.0, 24.0));
    // The innermost closure captures from both of the others: ∂³(x y z)² = 8 x y z.
    let third =
        gradient!(|x: f64| gradient!(|y: f64| jvp!(|z: f64| (x * y * z).powi(2), 5.0 => 1.0).1, 3.0), 2.0);
    assert_eq!(third, 240.0);
}

unsafe extern "C" {
    safe fn erf(x: f64) -> f64;
    safe fn erfc(x: f64) -> f64;
    safe fn lgamma(x: f64) -> f64;
}

#[differentiable]
fn real_function(which: usize, x: f64) -> f64 {
    let y = 1.5 + x * x;
    let all = [
        x / y,
        x.recip(),
        x.sqrt(),
        x.cbrt(),
        x.powi(-3),
        x.powi(2),
        x.powf(y),
        x.hypot(y),
        x.exp(),
        x.exp2(),
        x.exp_m1(),
        x.ln(),
        x.ln_1p(),
        x.log2(),
        x.log10(),
        x.log(y),
        x.sin(),
        x.cos(),
        x.tan(),
        x.asin(),
        x.acos(),
        x.atan(),
        x.atan2(y),
        x.sinh(),
        x.cosh(),
        x.tanh(),
        x.asinh(),
        y.acosh(),
        x.atanh(),
        erf(x),
        erfc(x),
        x.mul_add(y, x).abs(),
    ];
    all[which]
}

#[differentiable]
fn derivative_of_order(order: u32, which: usize, x: f64) -> f64 {
    match order {
        0 => real_function(which, x),
        1 | 3 => gradient!(|x: f64| derivative_of_order(order - 1, which, x), x),
        _ => jvp!(|x: f64| derivative_of_order(order - 1, which, x), x => 1.0).1,
    }
}

#[test]
fn every_real_function_has_four_derivatives() {
    for (which, order) in (0..32).flat_map(|which| (1..4).map(move |order| (which, order))) {
        let checked = check::derivatives!(|x: f64| derivative_of_order(order, which, x), 0.6);
        assert!(checked.is_ok(), "function {which}, order {order}: {checked:?}");
    }
}

#[test]
fn a_power_has_its_derivatives_at_zero_and_a_logarithm_at_extreme_sizes() {
    assert_eq!([1, 2, 3, 4].map(|order| derivative_of_order(order, 5, 0.0)), [0.0, 2.0, 0.0, 0.0]);
    // ln(k x) has the slope 1 / x.
    for k in [1e-200, 1e200] {
        let curvature = gradient!(|x: f64| gradient!(|x: f64| (k * x).ln(), x), 2.0);
        assert!((curvature + 0.25).abs() < 1e-15, "{curvature}");
    }
}

#[derive(Clone, Differentiable)]
struct Line {
    slope: f32,
    offsets: Vec<f64>,
    steps: usize,
}

#[differentiable]
impl Line {
    fn error(&self, target: f64) -> f64 {
        (f64::from(self.slope) * self.offsets[0] - target).powi(2)
    }

    /// The error after one step of gradient descent.
    fn adapted(&self, rate: f64) -> f64 {
        let step = gradient!(|line: &Line| line.error(rate) * self.offsets[1], self);
        let offsets = vec![self.offsets[0] - rate * step.offsets[0]];
        Line { slope: self.slope - 0.1 * step.slope, offsets, steps: self.steps + 1 }.error(1.0)
    }
}

#[test]
fn a_derived_type_nests_as_an_argument_and_as_a_capture() {
    check::derivatives!(Line::adapted, &Line { slope: 0.5, offsets: vec![1.5, 0.8], steps: 0 }, 0.3).unwrap();
}

#[differentiable]
fn fallible(x: f64) -> Result<(f64, Aux<u8>), f64> {
    if x > 0.0 { Ok((x * x * x, Aux(7))) } else { Err(x * x) }
}

#[test]
fn a_result_nests_on_both_sides() {
    let outer = |x: f64| {
        gradient!(
            |x: f64| match gradient!(fallible, x) {
                Ok((slope, _)) => slope,
                Err(square) => square,
            },
            x
        )
    };
    assert_eq!((outer(2.0), outer(-2.0)), (12.0, -4.0));
}

fn third_power(x: f64) -> f64 {
    x * x * x
}

#[derivative(of = third_power)]
fn third_power_vjp(x: f64) -> (f64, impl Fn(f64) -> f64, impl Fn(f64, f64) -> f64) {
    (third_power(x), move |v| 3.0 * x * x * v, move |v, dx| 6.0 * x * v * dx)
}

#[differentiable]
fn through_a_rule(x: f64, k: f64) -> [f64; 2] {
    [
        gradient!(|x: f64| third_power(k * x).sin() + lgamma(x), x),
        jvp!(|x: f64| third_power(k * x).sin(), x => k).1,
    ]
}

#[test]
fn a_rule_nests_as_far_as_its_second_derivative() {
    check::derivatives!(through_a_rule, 0.9, 1.2).unwrap();
}

#[test]
#[should_panic(expected = "need a third derivative")]
fn and_no_further() {
    hessian!(|x: f64| gradient!(third_power, x), 0.9);
}

/// At the origin the first two are `k (x² + y²)`, the drag has no curvature, and the last is `k cos r`.
#[differentiable]
fn at_rest(which: usize, k: f64, [x, y]: [f64; 2]) -> f64 {
    match which {
        0 => k * x.hypot(y).powi(2),
        1 => k * (x * x + y * y).sqrt().powi(2),
        2 => k * x * x.abs() + k * y,
        _ => k * x.hypot(y).cos(),
    }
}

#[test]
fn a_gradient_beside_its_product_keeps_the_conventions() {
    use autodiff_runtime::gradient_and_hvp;
    let at_origin = |which| gradient_and_hvp!(|v: [f64; 2]| at_rest(which, 3.0, v), [0.0; 2] => [1.0, 2.0]);
    assert_eq!([0, 1].map(at_origin), [([0.0; 2], [6.0, 12.0]); 2]);
    assert_eq!(at_origin(2), ([0.0, 3.0], [0.0; 2]));
    assert_eq!(gradient_and_hvp!(|u: f64| u.sqrt().powi(2), 0.0 => 0.0).0, 0.0);
    let both = gradient_and_hvp!(|x: f64, y: f64| (x * x * y, Aux(7)), 3.0 => 1.0, 5.0);
    assert_eq!(both, (((30.0, 9.0), (10.0, 6.0)), Aux(7)));
}

#[test]
fn a_length_of_zero_has_the_curvature_that_hvp_gives_it() {
    for (which, curvature) in [6.0, 6.0, 0.0, -3.0].into_iter().enumerate() {
        let expected = (if which == 2 { 2.0 } else { 0.0 }, [curvature, 2.0 * curvature]);
        macro_rules! in_each_mode {
            ($slope:expr) => {{
                let forward = |dk, dx| jvp!($slope, 3.0 => dk, [0.0; 2] => dx).1;
                assert_eq!(gradient!($slope, 3.0, [0.0; 2]), expected, "{which}");
                assert_eq!((forward(1.0, [0.0; 2]), [[1.0, 0.0], [0.0, 1.0]].map(|dx| forward(0.0, dx))), expected);
                assert_eq!(jacobian!(|k: f64, x: [f64; 2]| vec![$slope(k, x)], 3.0, [0.0; 2]).into_vec(), expected.to_flat(), "{which}");
            }};
        }
        in_each_mode!(|k: f64, x: [f64; 2]| jvp!(|x: [f64; 2]| at_rest(which, k, x), x => [1.0, 2.0]).1);
        in_each_mode!(|k: f64, x: [f64; 2]| {
            let [dx, dy] = gradient!(|x: [f64; 2]| at_rest(which, k, x), x);
            dx + 2.0 * dy
        });
    }
}

#[test]
#[should_panic(expected = "at exactly zero")]
fn but_no_third_derivative() {
    hessian!(|x: f64| gradient!(|x: f64| x.abs().powi(2), x), 0.0);
}

#[derive(Clone, Differentiable)]
enum Polynomial<T> {
    Zero,
    Horner(T, Box<Self>),
}

#[differentiable]
trait Energy: Differentiable {
    fn energy(&self) -> f64;
}

#[differentiable]
impl Energy for Polynomial<f64> {
    fn energy(&self) -> f64 {
        match self {
            Self::Zero => 0.0,
            Self::Horner(first, rest) => first.powi(3) + 2.0 * rest.energy(),
        }
    }
}

#[differentiable]
fn steepness<T: Energy>(model: &T) -> f64 {
    gradient!(|model: &T| model.energy(), model).to_flat().iter().sum()
}

#[differentiable]
trait Shape {
    fn volume(&self) -> f64;
}

#[derive(Differentiable)]
struct Cube(f64);

#[differentiable]
impl Shape for Cube {
    fn volume(&self) -> f64 {
        self.0.powi(3)
    }
}

#[test]
fn the_tangent_of_any_type_nests() {
    // The energy is a³ + 2 b³, so the slopes add up to 3 a² + 6 b².
    let model = Polynomial::Horner(2.0, Box::new(Polynomial::Horner(5.0, Box::new(Polynomial::Zero))));
    assert_eq!(gradient!(steepness, &model).to_flat(), [12.0, 60.0]);
    let object: Box<dyn Shape> = Box::new(Cube(3.0));
    // The slope of s³ is 3 s², whose square has the slope 36 s³.
    let squared = gradient!(
        |object: &Box<dyn Shape>| {
            let slope = gradient!(|it: &Box<dyn Shape>| it.volume(), object);
            slope.inner_product(&slope)
        },
        &object
    );
    assert_eq!(squared.to_flat(), [972.0]);
    let first = |model| {
        gradient!(
            |model: &Polynomial<f64>| match gradient!(Polynomial::energy, model) {
                PolynomialTangent::Horner(slope, ..) => slope,
                PolynomialTangent::Zero => 0.0,
            },
            model
        )
    };
    assert_eq!(first(&model).to_flat(), [12.0, 0.0]);
}

#[differentiable(wrt(x))]
fn scaled(x: f64, k: f64) -> f64 {
    k * x
}

#[test]
#[should_panic(expected = "outside its function's `wrt`")]
fn an_argument_outside_wrt_is_not_taken_for_a_constant() {
    gradient!(|k: f64| gradient!(scaled, 1.0, k), 2.0);
}

#[differentiable]
fn counts_its_calls(x: &[f64]) -> f64 {
    let (mut calls, mut total) = (0, 0.0);
    for _ in 0..2 {
        let slope = gradient!(
            |y: f64| {
                calls += 1;
                y * y
            },
            1.5
        );
        total += slope * x[calls];
    }
    total
}

#[test]
fn an_operator_on_constants_may_change_what_it_captures() {
    assert_eq!(gradient!(counts_its_calls, &[1.0, 1.0, 1.0]), [0.0, 3.0, 3.0]);
}

#[derive(Clone, Differentiable)]
#[tangent(derive(Differentiable))]
struct Learner {
    weights: Vec<f64>,
}

/// A step of descent on `w²` takes `w` to `(1 - 2 rate) w`.
#[differentiable]
fn after_a_step(start: f64, rate: f64) -> f64 {
    let mut learner = Learner { weights: vec![start] };
    let mut step = gradient!(|it: &Learner| it.weights[0].powi(2), &learner);
    step.scale_by(-rate);
    learner.move_by(&step);
    learner.weights.add_scaled(2.0, &step.to_flat());
    learner.weights.inner_product(&learner.weights)
}

#[test]
fn a_step_of_descent_is_differentiated() {
    // With the step taken twice more it is (1 - 6 rate)² w².
    assert_eq!(gradient!(after_a_step, 3.0, 0.5), (24.0, 216.0));
    assert_eq!(jvp!(after_a_step, 3.0, 0.5 => 1.0), (36.0, 216.0));
}

#[differentiable]
fn with_momentum(weights: &[f64], rate: f64) -> f64 {
    let mut velocity = weights.zero_tangent();
    velocity.add_scaled(rate, &weights.to_vec());
    velocity[0]
}

#[test]
fn a_zero_tangent_of_a_varying_value_is_a_constant() {
    assert_eq!(gradient!(with_momentum, &[3.0], 0.5), (vec![0.5], 3.0));
}

/// Each term is `(3 k x²)² + k x³`.
#[differentiable]
fn collocation(k: f64, points: usize) -> f64 {
    let mut sum = 0.0;
    for i in 0..points {
        let (value, slope) = value_and_gradient!(|x: f64| k * x.powi(3), i as f64 / points as f64);
        sum += slope * slope + value;
    }
    sum
}

#[test]
fn a_long_loop_of_inner_gradients_is_pulled_back_as_often_as_asked() {
    let (k, points) = (0.7, 2000);
    let term = |x: f64| 18.0 * k * x.powi(4) + x.powi(3);
    let expected: f64 = (0..points).map(|i| term(i as f64 / points as f64)).sum();
    let (_, pullback) = vjp!(collocation, k, points);
    let found = [pullback(1.0), pullback(-2.0), jvp!(collocation, k => 1.0, points).1];
    crate::assert_near(&found, &[expected, -2.0 * expected, expected], 1e-12);
}

#[test]
fn a_pullback_at_a_constant_point_takes_a_varying_cotangent() {
    /// The pullback of `[x², x³]` at 2 is `4 u + 12 v`.
    #[differentiable]
    fn pulled(k: f64) -> f64 {
        let (image, pullback) = vjp!(|x: f64| [x * x, x * x * x], 2.0);
        pullback([k * k, k]) + image[0]
    }
    assert_eq!(value_and_gradient!(pulled, 3.0), (76.0, 36.0));
    assert_eq!(jvp!(pulled, 3.0 => 1.0), (76.0, 36.0));
    assert_eq!(hessian!(pulled, 3.0)[(0, 0)], 8.0);
}

fn basis(x: f64) -> f64 {
    x * x * x
}

#[derivative(of = basis)]
fn basis_vjp(x: f64) -> (f64, impl Fn(f64) -> f64) {
    (basis(x), move |v| 3.0 * x * x * v)
}

/// 3 k² x² + 2 k³ x
#[differentiable]
fn pull(k: f64, x: f64) -> f64 {
    gradient!(|x: f64| k * k * basis(x) + basis(k) * x * x, x)
}

#[test]
fn a_rule_needs_a_second_derivative_only_where_both_operators_move_it() {
    assert_eq!(gradient!(|k: f64| pull(k, 5.0), 2.0), 420.0);
    assert_eq!(jvp!(pull, 2.0 => 1.0, 5.0).1, 420.0);
    assert_eq!(jacobian!(|k: f64| vec![pull(k, 5.0)], 2.0)[(0, 0)], 420.0);
    assert_eq!(hessian!(|k: f64| gradient!(|x: f64| k * k * basis(x), 5.0), 2.0)[(0, 0)], 150.0);

    let refusal = "the rule for `basis`, has no second derivative";
    assert_panics(refusal, || gradient!(pull, 2.0, 5.0));
    assert_panics(refusal, || jvp!(pull, 2.0, 5.0 => 1.0));
    assert_panics(refusal, || hessian!(|k: f64| pull(k, 5.0), 2.0));
    assert_panics(refusal, || hvp!(|k: f64| pull(k, 5.0), 2.0 => 1.0));
    assert_panics(refusal, || gradient!(|k: f64| gradient!(|x: f64| basis(k * x), 5.0), 2.0));
    assert_panics(refusal, || gradient!(|k: f64| hvp!(|x: f64| k * basis(x), 5.0 => 1.0), 2.0));
    assert_panics(refusal, || {
        gradient!(|k: f64| k * gradient!(|k: f64| pull(k, 5.0) + pull(2.0, k), 1.0), 2.0)
    });
}

#[test]
#[should_panic(expected = "Call it where it is made")]
fn a_detached_pullback_does_not_run_on_another_tape() {
    #[differentiable]
    fn misplaced(x: f64) -> f64 {
        let (value, pullback) = vjp!(|y: f64| 3.0 * y * y + x, 2.0);
        let pullback = without_derivative(pullback);
        autodiff_runtime::checkpoint(&value, move |v: &f64| {
            gradient!(|z: f64| z * z * v, 1.0) * pullback(1.0)
        })
    }
    gradient!(misplaced, 1.0);
}
