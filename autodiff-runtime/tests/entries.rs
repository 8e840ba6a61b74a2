//! A crate that names its entries, and has no `std`.

#![no_std]
#![deny(warnings)]

use autodiff_runtime::{differentiable, differentiable_entries, gradient};

differentiable_entries!(shapes::total, shapes::Disc::scaled);

#[differentiable]
mod shapes {
    pub trait Shape {
        fn area(&self) -> f64;
    }

    pub struct Disc(pub f64);
    pub struct Square(pub f64);
    pub struct Pixels(pub f64);

    impl Shape for Square {
        fn area(&self) -> f64 {
            self.0 * self.0
        }
    }

    impl Disc {
        pub fn scaled(&self, by: f64) -> f64 {
            by * self.0
        }

        pub fn girth(&self) -> f64 {
            6.0 * self.0
        }
    }

    impl Pixels {
        /// It has the name of an entry, and no derivative.
        pub fn scaled(&self, by: f64) -> f64 {
            core::time::Duration::from_secs_f64(self.0).mul_f64(by).as_secs_f64()
        }
    }

    pub fn total(shape: &impl Shape, count: f64) -> f64 {
        count * shape.area()
    }
}

macro_rules! slope {
    ($function:expr, $($argument:expr),*) => {
        gradient!($function, $($argument),*)
    };
}

#[test]
fn an_entry_reaches_the_impls_of_the_traits_that_it_names() {
    assert_eq!(slope!(shapes::total, &shapes::Square(3.0), 2.0), (shapes::SquareTangent(12.0), 9.0));
    assert_eq!(slope!(shapes::Disc::scaled, &shapes::Disc(3.0), 2.0), (shapes::DiscTangent(2.0), 3.0));
    assert_eq!(shapes::Pixels(3.0).scaled(2.0), 6.0);
}

#[test]
#[should_panic(expected = "`girth` was given a varying value, but has no derivative, because no entry")]
fn a_method_that_no_entry_reaches_is_refused() {
    slope!(shapes::Disc::girth, &shapes::Disc(3.0));
}

struct Noise(f64);

impl Noise {
    fn draw(&mut self) -> f64 {
        self.0 += 1.0;
        self.0
    }
}

#[derive(autodiff_runtime::Differentiable)]
struct Layer([f64; 2]);

#[autodiff_runtime::differentiable]
impl Layer {
    fn drawn(scale: f64, noise: &mut Noise) -> Self {
        Self([(); 2].map(|()| scale * noise.draw()))
    }

    fn squared(&self) -> f64 {
        self.0.iter().map(|weight| weight * weight).sum()
    }
}

#[test]
fn an_unreached_method_of_a_marked_impl_may_hold_anything() {
    let layer = Layer::drawn(0.5, &mut Noise(0.0));
    assert_eq!(autodiff_runtime::gradient!(Layer::squared, &layer).0, [1.0, 2.0]);
}
