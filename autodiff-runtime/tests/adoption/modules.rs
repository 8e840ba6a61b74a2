//! What one attribute on a module marks.

use autodiff_runtime::prelude::*;

#[differentiable]
mod circuit {
    use std::ops::BitOr;

    #[derive(Clone, Copy)]
    pub struct Ohms(pub f64);

    impl BitOr for Ohms {
        type Output = Self;
        fn bitor(self, other: Self) -> Self {
            Self(units::harmonic(self.0, other.0))
        }
    }

    pub trait Load {
        fn resistance(&self) -> Ohms;
        fn power(&self, volts: f64) -> f64 {
            volts * volts / self.resistance().0
        }
    }

    pub enum Network {
        Single(Ohms),
        Parallel(Box<Branches>),
    }

    pub struct Branches {
        pub left: Network,
        pub right: Network,
        pub label: std::ffi::OsString,
    }

    impl Load for Network {
        fn resistance(&self) -> Ohms {
            match self {
                Self::Single(ohms) => *ohms,
                Self::Parallel(both) if both.label.is_empty() => both.left.resistance(),
                Self::Parallel(both) => both.left.resistance() | both.right.resistance(),
            }
        }
    }

    mod units {
        pub fn harmonic(a: f64, b: f64) -> f64 {
            a * b / (a + b)
        }
    }

    #[no_derivative]
    pub fn left_unmarked(x: f64) -> bool {
        x.to_bits() & 1 == 1
    }
}

#[differentiable]
fn through_every_kind_of_item(x: f64, y: f64) -> f64 {
    use circuit::{Branches, Load, Network, Ohms};
    let (left, right) = (Network::Single(Ohms(x)), Network::Single(Ohms(y)));
    Network::Parallel(Box::new(Branches { left, right, label: "lamp".into() })).power(x + 1.0)
}

#[test]
fn a_type_gets_a_tangent() {
    assert_eq!(gradient!(|ohms: circuit::Ohms| 3.0 * ohms.0, circuit::Ohms(2.0)), circuit::OhmsTangent(3.0));
    assert!(!circuit::left_unmarked(2.0));
}

#[derive(Differentiable)]
struct Spring {
    stiffness: f64,
}

impl Spring {
    #[differentiable]
    fn of(stiffness: f64) -> Spring {
        Spring { stiffness }
    }

    #[differentiable]
    fn energy(&self, stretch: f64) -> f64 {
        0.5 * self.stiffness * stretch * stretch
    }
}

#[differentiable]
fn through_methods_marked_alone(x: f64, y: f64) -> f64 {
    Spring::of(x).energy(y)
}

#[cfg_attr(all(), differentiable)]
mod switched_on {
    #[cfg(false)]
    pub fn ratio(_: Missing) {}

    #[cfg(true)]
    pub fn ratio(x: f64, y: f64) -> f64 {
        x / y
    }
}

#[differentiable]
fn behind_a_condition(x: f64, y: f64) -> f64 {
    switched_on::ratio(x, y)
}

cases!(through_every_kind_of_item through_methods_marked_alone behind_a_condition);

#[differentiable]
mod guarded {
    fn fail(reason: &str) -> ! {
        panic!("{reason}")
    }

    fn expect_finite(x: f64) {
        assert!(x.is_finite());
    }

    fn validate(x: f64) {
        if x > 1.0 {
            return expect_finite(x);
        }
        expect_finite(x.recip());
    }

    pub fn root(x: f64) -> f64 {
        validate(x);
        if x > 0.0 { x.sqrt() } else { fail("it is not positive") }
    }
}

#[test]
fn a_function_may_return_nothing_or_never() {
    assert_eq!(gradient!(guarded::root, 4.0), 0.25);
}
