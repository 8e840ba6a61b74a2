//! Closures, traits' methods and iterators that record on the stack of the compiled code which calls them.

use autodiff_runtime::prelude::*;
use std::panic::{AssertUnwindSafe, catch_unwind};

#[differentiable]
trait Curve {
    fn at(&self, t: f64) -> f64;

    fn rise(&self, from: f64, to: f64) -> f64 {
        self.at(to) - self.at(from)
    }
}

#[derive(Differentiable)]
struct Line(f64);

#[differentiable]
impl Curve for Line {
    fn at(&self, t: f64) -> f64 {
        self.0 * t
    }
}

#[derive(Differentiable)]
struct Series(Vec<f64>);

#[differentiable]
impl Curve for Series {
    fn at(&self, t: f64) -> f64 {
        let mut terms = self.0.clone();
        terms.reverse();
        terms.iter().fold(0.0, |sum, term| sum * t + term)
    }
}

#[derive(Differentiable)]
struct Squared<C>(C);

#[differentiable]
impl<C: Curve> Curve for Squared<C> {
    fn at(&self, t: f64) -> f64 {
        self.0.at(t) * self.0.at(t)
    }
}

#[differentiable]
trait Squash {
    fn apply(x: f64) -> f64;
}

#[differentiable]
impl Squash for Line {
    fn apply(x: f64) -> f64 {
        x / (1.0 + x * x)
    }
}

#[differentiable]
fn relaxed<S: Squash>(curve: &impl Curve, values: &mut [f64]) {
    for i in 1..values.len() {
        values[i] = S::apply(curve.at(values[i])) + curve.rise(values[i - 1], values[i]);
    }
}

#[differentiable]
fn generic_methods_on_elements_that_change(x: f64, y: f64) -> f64 {
    let mut values = vec![x, y, x * y];
    relaxed::<Line>(&Squared(Line(y)), &mut values);
    relaxed::<Line>(&Series(vec![x, 0.1 * y]), &mut values);
    values[2].atan()
}

#[differentiable]
fn objects_between_rules(x: f64, y: f64) -> f64 {
    let curves: Vec<Box<dyn Curve>> = vec![Box::new(Line(x)), Box::new(Squared(Series(vec![y, x])))];
    let mut path = vec![y];
    for curve in &curves {
        path.push(curve.rise(x, path[path.len() - 1]));
        path.swap(0, 1);
    }
    path[0] * path[1] + path[2].sin()
}

#[differentiable]
fn stepped(slope: impl Fn([f64; 2]) -> [f64; 2], mut state: [f64; 2]) -> [f64; 2] {
    for _ in 0..3 {
        let [first, second] = slope(state);
        state = [state[0] + 0.1 * first, state[1] + 0.1 * second];
    }
    state
}

#[differentiable]
fn closures_that_call_closures(x: f64, y: f64) -> f64 {
    let mut calls = vec![x];
    let mut pull = |t: f64| {
        calls.push(t * y);
        t.sin() * x
    };
    let strength = pull(y) + pull(x);
    let inner = move |[a, b]: [f64; 2]| if a > 1.0 { [b * strength, 1.0] } else { [-b, a * a] };
    stepped(|state| stepped(inner, state), [x, y])[0] * calls[1] + calls[2]
}

#[differentiable]
fn weighted(values: &[f64], weight: f64) -> impl Iterator<Item = f64> {
    values.iter().map(move |value| value * weight).filter(|product| *product < 1.3)
}

#[differentiable]
fn iterators_that_skip_and_carry(x: f64, y: f64) -> f64 {
    let (values, mut total) = (vec![x, y, x * y, x + y], 0.0);
    for (i, product) in weighted(&values, y).enumerate().map(|(i, product)| (i, product * x)) {
        if i == 1 {
            continue;
        }
        total = total * x + product;
    }
    for product in weighted(&values, x) {
        total += product * y;
    }
    let running = |sum: &mut f64, value: &f64| {
        *sum = (*sum * value).sin() + y;
        (*value < 1.8).then_some(*sum)
    };
    total + values.iter().scan(x, running).sum::<f64>()
}

#[differentiable]
fn a_long_loop_is_fused_with_its_callees(x: f64, y: f64) -> f64 {
    let (curve, mut total) = (Squared(Line(x)), 0.0);
    for i in 0..5000 {
        total += curve.at(y + f64::from(i) * 1e-4) * 1e-3;
    }
    total
}

/// Its rule runs an operator of its own while the caller's stack is lent.
#[derive(Differentiable)]
struct Cube;

impl Cube {
    fn of(&self, x: f64) -> f64 {
        x * x * x
    }
}

#[derivative(of = Cube::of, wrt(x))]
fn cube_by_operator(cube: &Cube, x: f64) -> (f64, impl Fn(f64) -> f64 + use<>) {
    let slope = gradient!(|x: f64| Line(x).at(x) * x, x);
    (cube.of(x), move |cotangent| cotangent * slope)
}

#[test]
fn an_operator_in_a_callee_does_not_see_the_loan() {
    #[differentiable]
    fn scaled_cube(x: f64, y: f64) -> f64 {
        y * Cube.of(x * y)
    }
    assert_eq!(gradient!(scaled_cube, 2.0, 3.0), (972.0, 864.0));
}

#[test]
fn a_panic_in_a_callee_leaves_no_loan_behind() {
    #[differentiable]
    fn checked(x: f64) -> f64 {
        let slope = |[a, b]: [f64; 2]| {
            assert!(a > 0.0);
            [a * b, 0.0]
        };
        stepped(slope, [x, 10.0])[0]
    }
    assert!(catch_unwind(AssertUnwindSafe(|| gradient!(checked, -1.0))).is_err());
    assert!(catch_unwind(AssertUnwindSafe(|| jvp!(checked, -1.0 => 1.0))).is_err());
    assert_eq!((gradient!(checked, 1.0), jvp!(checked, 1.0 => 1.0).1), (8.0, 8.0));
}

#[differentiable]
fn an_assertion_has_a_chain(x: f64, y: f64) -> f64 {
    let (line, values) = (Line(x), [x, y]);
    assert!(values.iter().map(|value| line.at(*value)).all(|height| height < 2.0));
    line.at(values[1])
}

cases! {
    an_assertion_has_a_chain
    generic_methods_on_elements_that_change objects_between_rules closures_that_call_closures
    iterators_that_skip_and_carry a_long_loop_is_fused_with_its_callees
}
