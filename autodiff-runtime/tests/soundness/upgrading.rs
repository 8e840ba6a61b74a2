//! The ways out that `CHANGELOG.md` names, in its order, and those of its refusals that are panics.

use autodiff_runtime::prelude::*;
use std::cell::Cell;
use std::sync::atomic::{AtomicUsize, Ordering};

thread_local!(static LOGGED: Cell<(usize, f64)> = const { Cell::new((0, 0.0)) });

fn log(x: f64) {
    LOGGED.set((LOGGED.get().0 + 1, x));
}

#[derive(Differentiable)]
struct Probe {
    reading: f64,
}

#[differentiable]
impl Probe {
    #[no_derivative]
    fn report(&self) {
        log(self.reading);
    }
}

#[test]
#[should_panic(expected = "wrap the argument in `without_derivative(..)`")]
fn an_unmarked_logger_given_a_field() {
    #[differentiable]
    fn logged(probe: &Probe) -> f64 {
        log(probe.reading);
        probe.reading
    }
    gradient!(logged, &Probe { reading: 1.0 });
}

#[test]
fn a_logger_given_a_constant() {
    #[differentiable]
    fn logged(x: f64) -> f64 {
        log(without_derivative(x));
        x * x
    }
    assert_eq!((gradient!(logged, 3.0), LOGGED.take()), (6.0, (1, 3.0)));
}

#[test]
fn a_marked_logger() {
    #[differentiable]
    fn note(x: f64) {
        println!("x is {x}");
        log(without_derivative(x));
    }
    #[differentiable]
    fn logged(x: f64) -> f64 {
        note(x + 1.0);
        x * x
    }
    assert_eq!((gradient!(logged, 3.0), LOGGED.take()), (6.0, (1, 4.0)));
}

#[test]
fn a_logging_method_with_no_derivative() {
    #[differentiable]
    fn logged(x: f64) -> f64 {
        let probe = Probe { reading: x * x };
        probe.report();
        probe.reading
    }
    assert_eq!((gradient!(logged, 3.0), LOGGED.take()), (6.0, (1, 9.0)));
}

#[test]
fn a_printing_macro() {
    #[differentiable]
    fn printed(x: f64) -> f64 {
        println!("{x} squared is {}", x * x);
        x * x
    }
    assert_slope!(printed(3.0), 6.0);
}

#[test]
fn state_outside_the_function() {
    static EPOCH: AtomicUsize = AtomicUsize::new(1);
    thread_local!(static GAIN: Cell<f64> = const { Cell::new(1.0) });

    #[differentiable]
    fn annealed(x: f64) -> f64 {
        static BASE: f64 = 10.0;
        GAIN.set(3.0 * GAIN.get());
        BASE * GAIN.get() * x / EPOCH.fetch_add(1, Ordering::Relaxed) as f64
    }
    assert_eq!(annealed(1.0), 30.0);
    assert_eq!(gradient!(annealed, 1.0), 45.0);
}

mod own {
    use autodiff_runtime::prelude::*;

    #[derive(Differentiable)]
    pub struct Vec {
        pub east: f64,
        pub north: f64,
    }
}

#[test]
fn a_type_imported_under_another_name() {
    use own::Vec as Arrow;

    #[differentiable]
    fn reach(x: f64) -> f64 {
        let arrow: Arrow = Arrow { east: x, north: 4.0 };
        arrow.east.hypot(arrow.north)
    }
    assert_slope!(reach(3.0), 0.6);
}

#[test]
fn drop_with_a_parameter_that_is_clone() {
    #[derive(Differentiable)]
    struct Traced<T: Clone>(T);

    impl<T: Clone> Drop for Traced<T> {
        fn drop(&mut self) {
            log(0.0);
        }
    }
    #[differentiable]
    fn held(x: f64) -> f64 {
        let traced = Traced(x * x);
        traced.0 * x
    }
    assert_eq!((gradient!(held, 2.0), LOGGED.take().0), (12.0, 1));
}

#[test]
fn drop_with_a_parameter_that_has_no_derivative() {
    #[derive(Differentiable)]
    struct Tagged<T> {
        value: f64,
        #[no_derivative]
        _tag: T,
    }

    impl<T> Drop for Tagged<T> {
        fn drop(&mut self) {
            log(self.value);
        }
    }
    #[differentiable]
    fn held(x: f64) -> f64 {
        let tagged = Tagged { value: x * x, _tag: "area" };
        tagged.value * x
    }
    assert_eq!((gradient!(held, 2.0), LOGGED.take()), (12.0, (1, 4.0)));
}

#[derive(Differentiable)]
struct Scratch<'a> {
    step: f64,
    #[no_derivative]
    space: &'a mut f64,
}

#[test]
#[should_panic(expected = "a `#[no_derivative]` field was given a mutable borrow of a varying value")]
fn a_varying_value_lent_to_a_constant_field() {
    #[differentiable]
    fn doubled(x: f64) -> f64 {
        let mut y = x.exp();
        let scratch = Scratch { step: x, space: &mut y };
        *scratch.space *= 2.0;
        scratch.step + y
    }
    gradient!(doubled, 0.0);
}

#[test]
fn a_copy_lent_to_a_constant_field() {
    #[differentiable]
    fn doubled(x: f64) -> f64 {
        let mut y = without_derivative(x.exp());
        let scratch = Scratch { step: x, space: &mut y };
        *scratch.space *= 2.0;
        scratch.step * y
    }
    assert_slope!(doubled(0.0), 2.0);
}

#[test]
fn a_varying_value_lent_to_a_field_without_the_attribute() {
    #[derive(Differentiable)]
    struct Scratch<'a> {
        step: f64,
        space: &'a mut f64,
    }
    #[differentiable]
    fn doubled(x: f64) -> f64 {
        let mut y = x.exp();
        let scratch = Scratch { step: x, space: &mut y };
        *scratch.space *= 2.0;
        scratch.step + y
    }
    assert_slope!(doubled(0.0), 3.0);
}

#[test]
fn a_hiding_method_that_is_marked() {
    #[differentiable]
    trait Gauge {
        fn shown(&self) -> f64;
    }
    #[differentiable]
    impl Gauge for Probe {
        fn shown(&self) -> f64 {
            5.0 * self.reading
        }
    }
    #[differentiable]
    fn both(x: f64) -> f64 {
        let probe = Probe { reading: x };
        probe.shown() + Gauge::shown(&probe)
    }
    assert_slope!(both(3.0), 11.0);
}

#[differentiable]
impl Probe {
    fn shown(&self) -> f64 {
        self.reading * self.reading
    }
}

#[derive(Differentiable)]
struct Halvings(f64, usize);

#[differentiable]
impl Iterator for Halvings {
    type Item = f64;

    fn next(&mut self) -> Option<f64> {
        self.1 = self.1.checked_sub(1)?;
        self.0 /= 2.0;
        Some(self.0)
    }
}

#[differentiable]
impl Halvings {
    fn final_term(self) -> f64 {
        self.0 / 2f64.powi(self.1 as i32)
    }

    fn product(self) -> f64 {
        self.0 * self.0
    }
}

#[test]
fn an_iterators_shortcut_under_its_own_name() {
    #[differentiable]
    fn both(x: f64) -> f64 {
        Halvings(x, 3).final_term() + Halvings(x, 2).last().unwrap()
    }
    assert_slope!(both(1.0), 0.375);
}

#[test]
fn an_iterators_hiding_method_that_is_marked() {
    #[differentiable]
    fn own(x: f64) -> f64 {
        Halvings(x, 3).product()
    }
    assert_slope!(own(3.0), 6.0);
}

#[test]
fn a_trait_renamed_from_an_operators_name() {
    #[differentiable]
    trait InParallel {
        fn add(self, other: f64) -> f64;
    }
    #[differentiable]
    impl InParallel for f64 {
        fn add(self, other: f64) -> f64 {
            self * other / (self + other)
        }
    }
    #[differentiable]
    fn resistance(x: f64) -> f64 {
        InParallel::add(x, 3.0)
    }
    assert_slope!(resistance(1.0), 9.0 / 16.0);
}

#[test]
fn a_trait_renamed_from_float() {
    #[differentiable]
    trait Rough {
        fn sqrt(self) -> f64;
    }
    #[differentiable]
    impl Rough for f64 {
        fn sqrt(self) -> f64 {
            0.5 * (1.0 + self)
        }
    }
    #[differentiable]
    fn root(x: f64) -> f64 {
        Rough::sqrt(x)
    }
    assert_slope!(root(4.0), 0.5);
}
