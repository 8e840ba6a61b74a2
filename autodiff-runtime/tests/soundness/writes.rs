//! A write is followed however it is spelled, or else refused.

use autodiff_runtime::{check, prelude::*};
use std::ops::Mul;

#[test]
fn through_a_type_parameter() {
    #[differentiable]
    fn damp<'a, Slots: IntoIterator<Item = &'a mut f64>>(slots: Slots, rate: f64) {
        for slot in slots {
            *slot = (*slot - rate * rate).exp();
        }
    }
    #[differentiable]
    fn damped(x: f64) -> f64 {
        let (mut near, mut far) = (x, 1.0);
        damp([&mut near, &mut far], x);
        near * far
    }
    // exp(1 + x - 2x²)
    assert_slope!(damped(1.0), -3.0);
}

#[derive(Differentiable)]
struct Ends<'a> {
    left: &'a mut f64,
    right: &'a mut f64,
}

#[differentiable]
impl Ends<'_> {
    fn shear(self, by: f64) {
        *self.left += by * *self.right;
    }
}

#[differentiable]
impl Mul<f64> for Ends<'_> {
    type Output = f64;

    fn mul(self, by: f64) -> f64 {
        *self.right *= by;
        *self.left
    }
}

#[test]
fn through_a_receiver_that_holds_borrows() {
    #[differentiable]
    fn sheared(x: f64) -> f64 {
        let (mut left, mut right) = (1.0, x.sin());
        let ends = Ends { left: &mut left, right: &mut right };
        ends.shear(x);
        left
    }
    assert_slope!(sheared(2.0), 2f64.sin() + 2.0 * 2f64.cos());
}

#[test]
fn by_an_operator() {
    #[differentiable]
    fn stretched(x: f64) -> f64 {
        let (mut left, mut right) = (2.0, x);
        let unchanged = Ends { left: &mut left, right: &mut right } * x;
        unchanged * right
    }
    assert_slope!(stretched(5.0), 20.0);
}

#[test]
fn through_a_borrow_that_a_method_stored() {
    #[differentiable]
    fn queued(x: f64) -> f64 {
        let mut height = 3.0;
        let mut pending = Vec::new();
        pending.push(&mut height);
        while let Some(target) = pending.pop() {
            *target *= x.ln();
        }
        height
    }
    assert_slope!(queued(2.0), 1.5);
}

#[test]
fn by_a_method_of_a_float() {
    #[differentiable]
    trait Compound {
        fn accrue(&mut self, rate: f64);
    }
    #[differentiable]
    impl Compound for f64 {
        fn accrue(&mut self, rate: f64) {
            *self *= 1.0 + rate;
        }
    }
    #[differentiable]
    fn savings(rate: f64) -> f64 {
        let mut sum: f64 = 100.0;
        sum.accrue(rate);
        sum.accrue(rate);
        sum
    }
    assert_slope!(savings(0.5), 300.0);
}

#[derive(Differentiable)]
struct Logistic {
    population: f64,
}

#[differentiable]
impl Logistic {
    fn iter(&mut self, growth: f64) {
        self.population *= growth * (1.0 - self.population);
    }

    fn survives(&mut self, share: f64) -> bool {
        self.population *= share;
        self.population > 0.1
    }
}

#[test]
fn by_a_method_named_like_one_that_reads() {
    #[differentiable]
    fn third_generation(growth: f64) -> f64 {
        let mut colony = Logistic { population: 0.3 };
        for _ in 0..3 {
            colony.iter(growth);
        }
        colony.population
    }
    check::derivatives!(third_generation, 2.5).unwrap();
}

#[test]
fn by_a_predicate() {
    #[differentiable]
    fn remnant(x: f64) -> f64 {
        let mut colony = Logistic { population: 1.0 };
        let shares = [x, x * x, 0.5];
        let winters = shares.iter().filter(|share| colony.survives(**share)).count();
        winters as f64 * colony.population
    }
    // Two winters, and a population of x³ / 2.
    assert_slope!(remnant(0.5), 0.75);
}

#[test]
#[should_panic(expected = "was stored where its derivative cannot follow: in a captured variable")]
fn to_a_capture_by_its_method() {
    let mut colony = Logistic { population: 0.5 };
    gradient!(
        |growth: f64| {
            colony.iter(growth);
            growth * colony.population
        },
        3.0
    );
}

#[test]
fn to_a_local_in_place_of_the_capture() {
    let slope = gradient!(
        |growth: f64| {
            let mut colony = Logistic { population: 0.5 };
            colony.iter(growth);
            growth * colony.population
        },
        3.0
    );
    // growth² / 4
    assert_eq!(slope, 1.5);
}

#[test]
#[should_panic(expected = "was stored where its derivative cannot follow: in a captured variable")]
fn through_a_captured_borrow() {
    #[differentiable]
    fn rotate(point: &mut (f64, f64), angle: f64) {
        *point = (point.0 * angle.cos(), point.0 * angle.sin());
    }
    let point = &mut (4.0, 0.0);
    gradient!(
        |angle: f64| {
            rotate(point, angle);
            point.1
        },
        0.0
    );
}

#[test]
fn to_a_function_pointer() {
    #[differentiable]
    fn composed(x: f64) -> f64 {
        let mut current: fn(f64) -> f64 = f64::sin;
        let previous = std::mem::replace(&mut current, f64::exp);
        current(previous(x))
    }
    assert_slope!(composed(1.0), 1f64.sin().exp() * 1f64.cos());
}

#[test]
#[should_panic(expected = "without_derivative")]
fn through_a_borrow_that_a_call_made() {
    #[differentiable]
    fn put(slot: &mut f64, x: f64) -> bool {
        *slot = x;
        true
    }
    #[differentiable]
    fn leaked(x: f64) -> f64 {
        let slot = Box::leak(Box::new(0.0));
        if put(slot, x) { x + *slot } else { x }
    }
    gradient!(leaked, 1.0);
}

#[test]
fn through_a_view_that_a_call_made_of_a_constant() {
    #[derive(Differentiable)]
    struct Port<'a>(&'a mut f64);
    #[differentiable]
    fn port(level: &mut f64) -> Port<'_> {
        Port(level)
    }
    #[differentiable]
    fn send(port: Port, x: f64) {
        *port.0 += x * x;
    }
    #[differentiable]
    fn sent(x: f64) -> f64 {
        let mut level = 1.0;
        let opened = port(&mut level);
        send(opened, x);
        level
    }
    assert_slope!(sent(3.0), 6.0);
}

#[differentiable]
fn saturate(values: &mut [f64]) -> bool {
    values[0] = 1.0;
    true
}

#[test]
#[allow(clippy::unnecessary_lazy_evaluations, reason = "the closure is under test")]
fn through_a_borrow_that_a_closure_returns() {
    #[differentiable]
    fn saturated(x: f64) -> f64 {
        let mut values = vec![x, x];
        let changed = match (x > 0.0).then(|| &mut values) {
            Some(chosen) => saturate(chosen),
            None => false,
        };
        if changed { values[0] + 3.0 * values[1] } else { x }
    }
    assert_slope!(saturated(2.0), 3.0);
}

#[test]
fn through_a_field_that_is_coerced() {
    #[derive(Differentiable)]
    struct Window<'a> {
        values: &'a mut [f64],
    }
    #[differentiable]
    fn windowed(x: f64) -> f64 {
        let mut values = vec![x, x];
        let window = Window { values: &mut values };
        saturate(window.values);
        values[0] + 3.0 * values[1]
    }
    assert_slope!(windowed(2.0), 3.0);
}

#[test]
#[should_panic(expected = "could then change unseen")]
fn through_a_borrow_that_is_detached_from_a_field() {
    #[derive(Differentiable)]
    struct Edge<'a>(&'a mut f64);
    #[differentiable]
    fn pin(edge: Edge) {
        *without_derivative(edge.0) = 0.0;
    }
    #[differentiable]
    fn pinned(mut x: f64) -> f64 {
        pin(Edge(&mut x));
        x
    }
    gradient!(pinned, 1.0);
}

#[test]
#[should_panic(expected = "without_derivative")]
fn by_the_assigning_operator_of_an_integer() {
    #[derive(Differentiable)]
    struct Account(f64);
    impl std::ops::AddAssign<&mut Account> for usize {
        fn add_assign(&mut self, account: &mut Account) {
            *self += 1;
            account.0 *= 2.0;
        }
    }
    #[differentiable]
    fn doubled(x: f64) -> f64 {
        let (mut count, mut account) = (0_usize, Account(x));
        count += &mut account;
        account.0 + count as f64
    }
    gradient!(doubled, 1.0);
}

#[test]
fn by_a_callback_in_an_option() {
    #[differentiable]
    fn integrate(rate: f64, mut observer: Option<impl FnMut(f64)>) -> usize {
        let mut y = 1.0;
        for _ in 0..3 {
            y *= rate;
            if let Some(observe) = &mut observer {
                observe(y);
            }
        }
        3
    }
    #[differentiable]
    fn total(rate: f64) -> f64 {
        let mut total = 0.0;
        let steps = integrate(rate, Some(|y: f64| total += y));
        assert!(steps < 100);
        total
    }
    // 1 + 2 r + 3 r²
    assert_slope!(total(2.0), 17.0);
}

#[test]
#[should_panic(expected = "may hold a mutable borrow")]
fn by_a_callback_that_a_constructor_has_kept() {
    struct Solver<'a>(&'a mut dyn FnMut(f64));
    impl<'a> Solver<'a> {
        fn new(observer: &'a mut dyn FnMut(f64)) -> Self {
            Self(observer)
        }
        fn solve(self, x: f64) -> bool {
            self.0(x * x);
            true
        }
    }
    #[differentiable]
    fn total(x: f64) -> f64 {
        let mut total = 0.0;
        assert!(Solver::new(&mut |y| total += y).solve(x));
        total
    }
    gradient!(total, 1.0);
}

mod through_a_view_whose_lifetime_is_elided {
    use autodiff_runtime::prelude::*;

    #[derive(Differentiable)]
    struct View<'a>(&'a mut f64);

    #[differentiable]
    impl View<'_> {
        fn narrowed(self) -> Self {
            self
        }
    }

    #[differentiable]
    impl std::ops::MulAssign<f64> for View<'_> {
        fn mul_assign(&mut self, factor: f64) {
            *self.0 *= factor;
        }
    }

    #[test]
    #[should_panic(expected = "may hold a mutable borrow")]
    fn by_its_operator() {
        #[differentiable]
        fn double(view: View) {
            let mut part = view.narrowed();
            part *= 2.0;
        }
        gradient!(
            |x: f64| {
                let mut y = x;
                double(View(&mut y));
                y
            },
            1.0
        );
    }

    #[test]
    #[should_panic(expected = "`without_derivative` was given a mutable borrow")]
    fn once_it_is_detached() {
        #[differentiable]
        fn reset(view: View) {
            let constant = without_derivative(view);
            *constant.0 = 2.0;
        }
        gradient!(
            |x: f64| {
                let mut y = x;
                reset(View(&mut y));
                y * x
            },
            1.0
        );
    }
}
