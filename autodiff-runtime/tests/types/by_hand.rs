//! Types that implement `Differentiable` by hand carry derivatives between their rules.

use crate::panic_message;
use autodiff_runtime::check::derivatives;
use autodiff_runtime::prelude::*;

/// Three floats, with room for less than their shadows.
#[derive(Clone, Copy)]
#[repr(align(8))]
struct Fixed([i16; 3]);

impl Differentiable for Fixed {
    type Tangent = [f64; 3];
    fn zero_tangent(&self) -> [f64; 3] {
        [0.0; 3]
    }
}

/// A polynomial's coefficients.
#[derive(Clone)]
struct Series(Vec<f64>);

impl Differentiable for Series {
    type Tangent = Vec<f64>;
    fn zero_tangent(&self) -> Vec<f64> {
        self.0.zero_tangent()
    }
    fn move_along(&mut self, step: &Vec<f64>) {
        self.0.move_along(step);
    }
}

fn constant(x: f64) -> Series {
    Series(vec![x])
}

#[derivative(of = constant)]
fn constant_vjp(x: f64) -> (Series, impl Fn(Vec<f64>) -> f64) {
    (constant(x), |v: Vec<f64>| v[0])
}

fn append(series: &mut Series, x: f64) {
    series.0.push(x);
}

#[derivative(of = append)]
fn append_vjp(series: &mut Series, x: f64) -> ((), impl Fn(Vec<f64>) -> (Vec<f64>, f64)) {
    (append(series, x), |mut v: Vec<f64>| {
        let last = v.pop().expect("one was appended");
        (v, last)
    })
}

fn at_two(series: &Series) -> f64 {
    series.0.iter().rfold(0.0, |sum, coefficient| 2.0 * sum + coefficient)
}

#[derivative(of = at_two)]
fn at_two_vjp(series: &Series) -> (f64, impl Fn(f64) -> Vec<f64>) {
    let terms = series.0.len() as i32;
    (at_two(series), move |v| (0..terms).map(|i| v * 2_f64.powi(i)).collect())
}

#[test]
fn derivatives_go_from_rule_to_rule() {
    #[differentiable]
    fn build(x: f64) -> f64 {
        let mut series = constant(x);
        let before = series.clone();
        append(&mut series, x * x);
        at_two(&series) * at_two(&before)
    }
    // (x + 2x²) x
    assert_eq!(value_and_gradient!(build, 3.0), (63.0, 60.0));
    assert_eq!(jvp!(build, 3.0 => 1.0), (63.0, 60.0));
}

#[test]
fn it_can_be_a_field_of_a_derived_type() {
    #[derive(Clone, Differentiable)]
    struct Model(f64, Vec<Series>, f64);

    let model = Model(3.0, vec![Series(vec![1.0, 2.0])], 0.0);
    assert_eq!(gradient!(|m: &Model| m.0 * at_two(&m.1[0]) + m.2, &model).to_flat(), [5.0, 3.0, 6.0, 1.0]);
    derivatives!(|m: &Model| m.0 * at_two(&m.1[0]) + m.2, &model).unwrap();
}

#[test]
fn the_tangent_may_be_larger_than_the_value() {
    let ((first, _), tangent) = jvp!(|value: Fixed| (value, value), Fixed([1, 2, 3]) => [4.0, 5.0, 6.0]);
    assert_eq!((first.0, tangent), ([1, 2, 3], ([4.0, 5.0, 6.0], [4.0, 5.0, 6.0])));
    let (_, pullback) = vjp!(|value: Fixed| (value, value), first);
    assert_eq!(pullback(tangent), [8.0, 10.0, 12.0]);
}

#[test]
fn a_type_of_four_bytes_carries_one_float_and_a_smaller_one_is_refused() {
    struct Bits<T>(T);
    impl<T> Differentiable for Bits<T> {
        type Tangent = f32;
        fn zero_tangent(&self) -> f32 {
            0.0
        }
    }
    assert_eq!(jvp!(|bits: Bits<u32>| bits, Bits(0) => 2.5).1, 2.5);
    assert!(panic_message(|| jvp!(|bits: Bits<u16>| bits, Bits(0) => 2.5)).contains("too small"));
}

#[test]
fn it_does_not_move_unless_it_says_how() {
    assert!(panic_message(|| Fixed([0; 3]).move_by(&[1.0; 3])).contains("no `move_along`"));
}
