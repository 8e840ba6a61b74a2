//! Ways to lose a derivative that only types or values reveal. Each is carried, or panics with the way out.
//!
//! Those that are refused at compile time are in the `ui-tests` crate.

use autodiff_runtime::prelude::*;
use std::cell::RefCell;
use std::ops::Deref;

#[differentiable]
fn chosen_from_a_table(x: f64, position: usize) -> f64 {
    let table: [fn(f64) -> f64; 2] = [f64::cos, f64::exp];
    3.0 * table[position](x)
}

#[test]
fn a_function_pointer_is_carried() {
    assert_eq!(gradient!(chosen_from_a_table, 0.0, 0), 0.0);
    assert_eq!(gradient!(chosen_from_a_table, 0.0, 1), 3.0);
}

#[test]
fn a_write_to_a_capture_is_carried() {
    let mut last = [0.0; 2];
    let slope = gradient!(
        |x: f64| {
            last[1] = x.exp();
            5.0 * last[1]
        },
        0.0
    );
    assert_eq!((slope, last), (5.0, [0.0, 1.0]));
}

#[test]
#[should_panic(expected = "a function value that was made outside differentiated code")]
fn a_closure_from_outside() {
    let square = |x: f64| x * x;
    gradient!(|x: f64| (square)(x), 1.0);
}

#[derive(Differentiable)]
struct Particle {
    mass: f64,
    speed: f64,
}

impl Clone for Particle {
    fn clone(&self) -> Self {
        Self { mass: self.mass, speed: 0.0 }
    }
}

#[test]
#[should_panic(expected = "differs from the original")]
fn a_clone_that_is_no_copy() {
    gradient!(|particle: &Particle| particle.clone().speed, &Particle { mass: 1.0, speed: 2.0 });
}

#[differentiable]
trait Field {
    fn potential(&self, x: f64) -> f64 {
        x
    }

    fn force(&self, x: f64) -> f64;
}

struct Well;

impl Field for Well {
    fn potential(&self, x: f64) -> f64 {
        x * x
    }

    fn force(&self, x: f64) -> f64 {
        -2.0 * x
    }
}

#[test]
#[should_panic(expected = "Put `#[differentiable]` on the impl")]
fn an_unmarked_impl_of_a_marked_trait() {
    gradient!(|x: f64| Well.force(x), 1.0);
}

#[test]
#[should_panic(expected = "Put `#[differentiable]` on the impl")]
fn an_unmarked_override_of_a_provided_method() {
    gradient!(|x: f64| Well.potential(x), 1.0);
}

#[test]
#[should_panic(expected = "was given a varying value, but has no derivative")]
fn an_unmarked_function_given_a_field() {
    fn square(x: f64) -> f64 {
        x * x
    }
    gradient!(|particle: &Particle| square(particle.mass), &Particle { mass: 1.0, speed: 2.0 });
}

#[test]
#[should_panic(expected = "`scale` has no derivative with respect to `factor`")]
fn a_field_given_for_a_parameter_outside_wrt() {
    #[differentiable(wrt(x))]
    fn scale(x: f64, factor: f64) -> f64 {
        x * factor
    }
    gradient!(|particle: &Particle| scale(1.0, particle.mass), &Particle { mass: 1.0, speed: 2.0 });
}

#[derive(Differentiable)]
struct Cached {
    gain: f64,
    #[no_derivative]
    history: RefCell<Vec<f64>>,
}

#[test]
#[should_panic(expected = "without_derivative")]
fn a_store_through_a_guard() {
    #[differentiable]
    fn remember(cached: &Cached) -> f64 {
        cached.history.borrow_mut().push(cached.gain);
        cached.history.borrow()[0]
    }
    gradient!(remember, &Cached { gain: 2.0, history: RefCell::default() });
}

#[derive(Differentiable)]
struct Activation {
    gain: f64,
    #[no_derivative]
    function: fn(f64) -> f64,
}

impl Deref for Activation {
    type Target = fn(f64) -> f64;
    fn deref(&self) -> &Self::Target {
        &self.function
    }
}

#[test]
#[should_panic(expected = "call the field that holds the function")]
fn a_call_through_a_users_deref() {
    #[differentiable]
    fn activate(activation: &Activation, x: f64) -> f64 {
        activation(x)
    }
    gradient!(activate, &Activation { gain: 2.0, function: f64::sin }, 1.0);
}
