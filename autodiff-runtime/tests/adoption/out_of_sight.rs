//! What a mark cannot see is refused, and what it need not see is left alone.

use autodiff_runtime::prelude::*;

macro_rules! square {
    ($x:expr) => {
        $x * $x
    };
}

macro_rules! cubic_cost {
    () => {
        fn cost(&self, x: f64) -> f64 {
            x * x * x
        }
    };
}

#[differentiable]
mod plant {
    use tariffs::Tariff;

    pub mod tariffs {
        pub trait Tariff {
            fn cost(&self, x: f64) -> f64 {
                2.0 * x
            }
        }
    }

    pub struct Peak;

    impl Tariff for Peak {
        cubic_cost!();
    }

    pub struct Night;

    impl Tariff for Night {
        fn cost(&self, x: f64) -> f64 {
            x.sqrt()
        }
    }

    pub struct Tally<'a>(pub &'a mut f64);

    impl Drop for Tally<'_> {
        fn drop(&mut self) {
            *self.0 += 1.0;
        }
    }

    fn add_square(total: &mut f64, x: f64) -> bool {
        *total += square!(x);
        true
    }

    fn is_large(x: f64) -> bool {
        square!(x) > 1.0
    }

    pub fn metered(x: f64) -> f64 {
        let mut total = 0.0;
        if add_square(&mut total, x) { total + x } else { x }
    }

    pub fn by_night(x: f64, y: f64) -> f64 {
        if is_large(x) { Night.cost(x * y) } else { x * y }
    }

    pub fn at_peak(x: f64) -> f64 {
        Peak.cost(x)
    }
}

use plant::by_night;

cases!(by_night);

#[test]
#[should_panic(expected = "`add_square`")]
fn a_discrete_result_does_not_excuse_a_write() {
    gradient!(plant::metered, 3.0);
}

#[test]
#[should_panic(expected = "`cost`")]
fn a_method_that_a_macro_makes_is_not_taken_for_the_provided_one() {
    gradient!(plant::at_peak, 3.0);
}

#[test]
fn a_guard_stays_as_it_was() {
    let mut count = 0.0;
    drop(plant::Tally(&mut count));
    assert_eq!(count, 1.0);
}
