//! What no derivative reaches compiles as it did. What one does reach is refused with its line.

use autodiff_runtime::prelude::*;

mod unmarked {
    pub struct Gauge(pub f64);

    impl Gauge {
        pub fn new(level: f64) -> Self {
            Self(level)
        }

        pub fn read(&self, scale: f64) -> f64 {
            self.0 * scale
        }
    }

    impl std::ops::Mul<f64> for Gauge {
        type Output = f64;
        fn mul(self, scale: f64) -> f64 {
            self.0 * scale
        }
    }

    pub fn calibrated(x: f64) -> f64 {
        1.5 * x
    }
}

#[differentiable]
mod tank {
    use super::unmarked::{Gauge, calibrated};
    use std::io::Write;
    use std::sync::Mutex;

    pub struct Tank {
        pub level: f64,
        pub readings: Mutex<Vec<f64>>,
    }

    impl Tank {
        pub fn outflow(&self, opening: f64) -> f64 {
            opening * self.level.sqrt()
        }

        pub fn save(&self, to: &mut impl Write) -> std::io::Result<()> {
            self.readings.lock().unwrap().push(self.level);
            to.write_all(&self.level.to_le_bytes())
        }

        pub fn displayed(&self, scale: f64) -> f64 {
            Gauge::new(self.level).read(scale) + Gauge::new(scale) * self.level
        }

        pub fn history(&self) -> impl Iterator<Item = f64> + Clone {
            self.readings.lock().unwrap().clone().into_iter()
        }
    }

    pub fn first(levels: &[f64]) -> f64 {
        // SAFETY: the callers give it a float.
        unsafe { *levels.as_ptr() }
    }

    pub fn corrected(x: f64, is_raw: bool) -> f64 {
        if is_raw { calibrated(x) } else { x * x }
    }

    pub fn magnitude(x: f64) -> f64 {
        f64::from_bits(x.to_bits() & !(1 << 63))
    }

    pub fn by_pointer(x: f64) -> f64 {
        // SAFETY: it points to a variable.
        unsafe { *(&x as *const f64) }
    }
}

#[differentiable]
fn beside_what_has_no_derivative(x: f64, y: f64) -> f64 {
    tank::Tank { level: x, readings: Default::default() }.outflow(tank::corrected(y, false))
}

cases!(beside_what_has_no_derivative);

#[test]
fn the_rest_runs_as_written() {
    let (tank, mut bytes) = (tank::Tank { level: 4.0, readings: Default::default() }, Vec::new());
    tank.save(&mut bytes).unwrap();
    assert_eq!((bytes, Vec::from_iter(tank.history())), (4.0_f64.to_le_bytes().to_vec(), vec![4.0]));
    assert_eq!((tank.displayed(2.0), tank::first(&[3.0])), (16.0, 3.0));
}

#[test]
#[should_panic(expected = "calibrated` was given a varying value, but has no derivative")]
fn an_unmarked_function_is_refused_once_it_is_reached() {
    gradient!(|x: f64| tank::corrected(x, true), 2.0);
}

#[test]
#[should_panic(expected = "cannot follow a varying float into its bits")]
fn so_are_bits() {
    gradient!(tank::magnitude, 2.0);
}

#[test]
#[should_panic(expected = "`by_pointer` was given a varying value, but a derivative cannot follow")]
fn so_is_a_pointer() {
    gradient!(tank::by_pointer, 2.0);
}

#[test]
fn a_constant_passes() {
    assert_eq!(gradient!(|x: f64| x * tank::by_pointer(3.0) * tank::magnitude(-2.0), 1.0), 6.0);
}

struct Receipt {
    total: f64,
}

#[derive(Differentiable)]
struct Order(f64);

#[differentiable]
impl Order {
    fn receipt(&self) -> Receipt {
        Receipt { total: self.0 }
    }
}

#[test]
#[should_panic(expected = "Differentiable")]
fn a_marked_impl_may_build_a_type_without_a_tangent_until_that_would_lose_a_slope() {
    assert_eq!(Order(2.0).receipt().total, 2.0);
    gradient!(|x: f64| Order(x).receipt().total, 2.0);
}

macro_rules! twice {
    ($x:expr) => {
        2.0 * $x
    };
}

#[autodiff_runtime::differentiable]
mod operators {
    #[derive(Clone, Copy)]
    pub struct Mass(pub f64);

    impl std::ops::Add for &Mass {
        type Output = Mass;
        fn add(self, other: Self) -> Mass {
            Mass(self.0 + twice!(other.0))
        }
    }

    impl std::iter::Sum<f64> for Mass {
        fn sum<I: Iterator<Item = f64>>(terms: I) -> Self {
            Mass(twice!(terms.sum::<f64>()))
        }
    }

    #[test]
    fn those_of_std_may_hold_what_has_no_derivative() {
        assert_eq!((&Mass(1.0) + &[2.0].into_iter().sum::<Mass>()).0, 9.0);
    }
}

#[test]
fn a_generator_that_derives_nothing_may_be_a_parameter() {
    use std::num::Wrapping;

    struct Counter(Wrapping<u8>);

    impl Counter {
        fn draw(&mut self) -> f64 {
            self.0 += 1;
            f64::from(self.0.0)
        }
    }

    #[derive(Differentiable)]
    struct Walk {
        scale: f64,
        seed: Wrapping<u8>,
    }

    #[differentiable]
    fn noisy(xs: &[f64], noise: &mut Counter) -> f64 {
        let mut sum = 0.0;
        for x in xs {
            sum += x * noise.draw();
        }
        sum
    }

    #[differentiable]
    fn f(xs: &[f64]) -> f64 {
        let walk = Walk { scale: xs[0], seed: Wrapping(10) };
        noisy(xs, &mut Counter(Wrapping(0))) + walk.scale * walk.seed.0 as f64
    }
    assert_eq!(gradient!(f, &[0.5, 0.25]), [11.0, 2.0]);
}
