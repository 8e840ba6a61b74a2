//! A clone carries the derivative of its original, and then goes its own way.

use crate::panic_message;
use autodiff_runtime::prelude::*;
use std::rc::Rc;

/// Checks a function of one float at 3, in both modes.
macro_rules! assert_slope {
    ($function:ident, $value:expr, $slope:expr) => {
        assert_eq!(value_and_gradient!($function, 3.0), ($value, $slope));
        assert_eq!(jvp!($function, 3.0 => 1.0), ($value, $slope));
    };
}

#[derive(Clone)]
struct Label(f64);

#[derive(Clone, Differentiable)]
struct State {
    rows: Vec<Vec<f64>>,
    boxed: Option<Box<[f64; 2]>>,
    shared: Rc<f64>,
    #[no_derivative]
    label: Label,
}

#[differentiable]
fn state(x: f64) -> State {
    State {
        rows: vec![vec![x, 1.0], vec![2.0]],
        boxed: Some(Box::new([x, 1.0])),
        shared: Rc::new(x),
        label: Label(2.0),
    }
}

#[test]
fn writing_to_a_clone_leaves_the_original() {
    #[differentiable]
    fn both(x: f64) -> f64 {
        let original = state(x);
        let mut copy = original.clone();
        copy.rows[0][0] *= x;
        copy.rows[1][0] *= x;
        let mut sum = original.rows[0][0] + original.rows[1][0] + copy.rows[0][0] + copy.rows[1][0];
        if let (Some(kept), Some(changed)) = (&original.boxed, &mut copy.boxed) {
            changed[0] = 0.0;
            sum += kept[0] + changed[0];
        }
        sum + *copy.shared
    }
    // x + 2 + x² + 2x + x + x
    assert_slope!(both, 26.0, 11.0);
}

#[test]
#[allow(clippy::ptr_arg, reason = "it is the clone of a `Vec` that is tested")]
fn a_clone_of_a_shared_argument_can_be_written() {
    #[differentiable]
    fn squared(values: &Vec<f64>) -> f64 {
        let mut copy = values.clone();
        copy[0] *= values[1];
        copy[0] + values[0]
    }
    assert_eq!(gradient!(squared, &vec![2.0, 5.0]), [6.0, 2.0]);
}

#[test]
fn clone_from_replaces_the_derivative() {
    #[differentiable]
    fn replaced(x: f64) -> f64 {
        let mut target = vec![x, x, x];
        target.clone_from(&vec![x * x, 1.0]);
        target[0] + target[1]
    }
    assert_slope!(replaced, 10.0, 6.0);
}

#[test]
fn clones_of_a_counted_pointer_add_up() {
    #[differentiable]
    fn shared(x: f64) -> f64 {
        let first = Rc::new(vec![x]);
        let (second, third) = (Rc::clone(&first), first.clone());
        first[0] * second[0] * third[0]
    }
    assert_slope!(shared, 27.0, 27.0);
}

#[test]
fn a_constant_field_of_any_type_can_be_cloned() {
    #[differentiable]
    fn labelled(x: f64) -> f64 {
        let state = state(x);
        let label = state.label.clone();
        label.0 * x
    }
    assert_slope!(labelled, 6.0, 2.0);
}

#[test]
fn a_hand_written_clone_may_copy_what_a_pointer_shares() {
    #[derive(Differentiable)]
    struct Deep(Rc<Vec<f64>>);
    impl Clone for Deep {
        fn clone(&self) -> Self {
            Self(Rc::new(self.0.to_vec()))
        }
    }
    #[differentiable]
    fn deep(x: f64) -> f64 {
        let original = Deep(Rc::new(vec![x]));
        original.clone().0[0] * x
    }
    assert_slope!(deep, 9.0, 6.0);
}

#[test]
fn a_clone_that_changes_a_float_or_a_shape_is_refused() {
    #[derive(Differentiable)]
    struct Filter(f64, Vec<f64>);
    impl Clone for Filter {
        fn clone(&self) -> Self {
            Self(self.0.abs(), Vec::new())
        }
    }
    #[differentiable]
    fn first(filter: &Filter) -> f64 {
        filter.clone().0
    }
    assert_eq!(gradient!(first, &Filter(1.0, vec![])).0, 1.0);
    for filter in [Filter(-1.0, vec![]), Filter(1.0, vec![1.0])] {
        let message = panic_message(|| gradient!(first, &filter));
        assert!(message.contains("Filter") && message.contains("without_derivative"), "{message}");
    }
}

#[test]
fn a_constant_beside_a_varying_value_can_be_cloned() {
    #[differentiable]
    fn weighted(x: f64) -> f64 {
        let (state, pair) = (state(x), (Label(5.0), x));
        let (State { label, .. }, (other, y)) = (&state, &pair);
        label.clone().0 * other.clone().0 * y
    }
    assert_slope!(weighted, 30.0, 10.0);
}

#[test]
fn a_counted_pointer_to_anything_can_be_cloned() {
    #[differentiable]
    fn twice(x: f64) -> f64 {
        let scale: Rc<dyn Fn(f64) -> f64> = Rc::new(move |y| x * y);
        let (first, second) = (scale.clone(), Rc::clone(&scale));
        first(second(x))
    }
    assert_slope!(twice, 27.0, 27.0);
}

#[test]
fn a_varying_value_that_is_not_differentiable_is_refused() {
    #[differentiable]
    fn mixed(x: f64) -> f64 {
        let pair = (Label(1.0), x);
        pair.clone().1
    }
    assert!(panic_message(|| gradient!(mixed, 3.0)).contains("not known to be `Differentiable`"));
}
