//! A user's rule wins over a derivative generated in its own crate. Each rule here has a slope that is not
//! the true one, so that it shows.

#![forbid(unsafe_code)]

use crate::panic_message;
use autodiff_runtime::prelude::*;
use autodiff_runtime::witness::{self, Mode, Origin};

#[differentiable]
fn square(x: f64) -> f64 {
    x * x
}

#[derivative(of = square)]
fn square_vjp(x: f64) -> (f64, impl Fn(f64) -> f64) {
    (square(x), |v| 100.0 * v)
}

mod namesake {
    use autodiff_runtime::prelude::*;

    #[differentiable]
    pub fn square(x: f64) -> f64 {
        x * x
    }
}

#[test]
fn for_a_free_function() {
    assert_eq!(gradient!(square, 3.0), 100.0);
    assert_eq!(jvp!(|x: f64| square(x) + namesake::square(x), 3.0 => 1.0), (18.0, 106.0));
    assert_eq!(witness::of(square).unwrap().witness(Mode::Forward).origin(), Origin::Custom);
}

#[differentiable]
fn cube<T: Scalar>(x: T) -> T {
    x * x * x
}

#[derivative(of = cube)]
fn cube_vjp<T: Scalar>(x: T) -> (T, impl Fn(T) -> T) {
    (cube(x), |v| -v)
}

#[differentiable]
fn double<T: Scalar>(x: T) -> T {
    x + x
}

#[derivative(of = double)]
fn single_precision_vjp(x: f32) -> (f32, impl Fn(f32) -> f32) {
    (double(x), |v| 100.0 * v)
}

#[differentiable]
fn both<T: Scalar>(x: T) -> T {
    cube(x) + double(x)
}

#[test]
fn for_a_generic_function_or_one_instance_of_it() {
    assert_eq!(gradient!(both, 3.0_f64), 1.0);
    assert_eq!(gradient!(both, 3.0_f32), 99.0);
}

#[differentiable]
fn identity<T>(x: T) -> T {
    x
}

#[derivative(of = identity)]
fn narrower_vjp<T: Scalar>(x: T) -> (T, impl Fn(T) -> T) {
    (x, |v| -v)
}

#[test]
fn a_generic_rule_with_stronger_bounds_is_refused() {
    let message = panic_message(|| gradient!(identity, 1.0));
    assert!(message.contains("cannot reach every call of `overriding::rules::identity<f64>`"), "{message}");
}

#[derive(Clone, Copy, Debug, PartialEq, Differentiable)]
#[tangent(Self)]
struct Meters(f64);

#[differentiable]
trait Measure {
    fn measure(&self) -> f64;
}

#[differentiable]
impl Measure for Meters {
    fn measure(&self) -> f64 {
        self.0
    }
}

#[differentiable]
impl Meters {
    fn area(&self) -> f64 {
        self.0 * self.0
    }

    fn grow(&mut self, by: f64) {
        self.0 += by;
    }

    #[no_derivative]
    fn rounded(&self) -> f64 {
        self.0.round()
    }
}

#[derivative(of = Meters::area)]
fn area_vjp(this: &Meters) -> (f64, impl Fn(f64) -> Meters) {
    (this.area(), |v| Meters(100.0 * v))
}

#[derivative(of = Meters::grow)]
fn grow_vjp(this: &mut Meters, by: f64) -> ((), impl Fn(Meters) -> (Meters, f64)) {
    (this.grow(by), |v| (v, 7.0 * v.0))
}

#[derivative(of = Meters::rounded)]
fn rounded_vjp(this: &Meters) -> (f64, impl Fn(f64) -> Meters) {
    (this.rounded(), Meters)
}

#[derivative(of = <Meters as Measure>::measure)]
fn measure_vjp(this: &Meters) -> (f64, impl Fn(f64) -> Meters) {
    (this.measure(), |v| Meters(1000.0 * v))
}

#[differentiable]
fn grown_area(mut side: Meters, by: f64) -> f64 {
    side.grow(by);
    side.area() + side.rounded()
}

#[differentiable]
fn measured(object: &dyn Measure) -> f64 {
    object.measure()
}

#[test]
fn for_marked_methods() {
    assert_eq!(gradient!(grown_area, Meters(1.0), 2.0), (Meters(101.0), 707.0));
    assert_eq!(gradient!(|side: Meters| measured(&side), Meters(1.0)), Meters(1000.0));
}

#[derive(Clone, Copy, Debug, PartialEq, Differentiable)]
#[tangent(Self)]
struct Feet(f64);

impl Measure for Feet {
    fn measure(&self) -> f64 {
        self.0
    }
}

#[derivative(of = Measure::measure)]
fn feet_vjp(this: &Feet) -> (f64, impl Fn(f64) -> Feet) {
    (this.measure(), |v| Feet(5.0 * v))
}

#[differentiable]
trait Halve: Sized {
    fn halve(self) -> Self;
}

#[differentiable]
impl Halve for f64 {
    fn halve(self) -> f64 {
        self / 2.0
    }
}

#[derivative(of = Halve::halve)]
fn halve_vjp<T: Halve + Differentiable>(x: T) -> (T, impl Fn(T::Tangent) -> T::Tangent) {
    (x.halve(), |v| v)
}

#[test]
fn for_a_marked_trait_whether_or_not_the_impl_is() {
    assert_eq!(gradient!(|side: Meters| side.measure(), Meters(1.0)), Meters(1000.0));
    assert_eq!(gradient!(|side: Feet| side.measure() + measured(&side), Feet(1.0)), Feet(10.0));
    assert_eq!(value_and_gradient!(|x: f64| x.halve(), 1.0), (0.5, 1.0));
}

#[differentiable]
impl std::ops::SubAssign<f64> for Meters {
    fn sub_assign(&mut self, length: f64) {
        self.0 -= length;
    }
}

#[derivative(of = std::ops::SubAssign::sub_assign)]
fn sub_assign_vjp(this: &mut Meters, length: f64) -> ((), impl Fn(Meters) -> (Meters, f64)) {
    (*this -= length, |v| (v, -9.0 * v.0))
}

#[differentiable]
fn shortened(mut side: Meters, by: f64) -> f64 {
    side -= by;
    side.0
}

#[test]
fn for_a_marked_operator() {
    assert_eq!(value_and_gradient!(shortened, Meters(3.0), 1.0), (2.0, (Meters(1.0), -9.0)));
}
