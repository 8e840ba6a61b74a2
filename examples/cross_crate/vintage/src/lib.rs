//! In the edition of 2015, an import and a path that starts with `::` both start at the crate's root.

#![forbid(missing_debug_implementations, missing_copy_implementations, unused_must_use)]

extern crate autodiff_runtime;

#[autodiff_runtime::differentiable]
pub mod shapes {
    pub trait Shape {
        fn area(&self) -> f64;
    }

    #[derive(Clone, Copy, Debug)]
    pub struct Square {
        pub side: f64,
    }

    impl Shape for Square {
        fn area(&self) -> f64 {
            self.side * self.side
        }
    }

    fn positive(length: f64) -> Option<f64> {
        if length > 0.0 {
            Some(length)
        } else {
            None
        }
    }

    fn prism(side: f64, height: f64) -> Option<f64> {
        Some(Square { side: positive(side)? }.area() * height)
    }

    pub fn volume(side: f64, height: f64) -> f64 {
        prism(side, height).unwrap_or(0.0)
    }
}

#[test]
fn a_prism_has_the_slopes_of_its_formula() {
    assert_eq!(autodiff_runtime::gradient!(shapes::volume, 3.0, 2.0), (12.0, 9.0));
}

#[cfg(test)]
mod drops {
    use autodiff_runtime::{differentiable, value_and_gradient};
    use std::cell::Cell;

    struct Guard<'a>(&'a Cell<f64>);

    impl<'a> Guard<'a> {
        fn nothing(&self) -> Option<f64> {
            None
        }
    }

    impl<'a> Drop for Guard<'a> {
        fn drop(&mut self) {
            self.0.set(self.0.get() * 10.0);
        }
    }

    #[differentiable]
    fn scaled(x: f64) -> f64 {
        let scale = Cell::new(1.0);
        let first = if let Some(k) = Guard(&scale).nothing() { k * x } else { scale.get() * x };
        let pair = (Guard(&scale), 2.0);
        let second = {
            let double = move |y: f64| y * pair.1;
            double(x)
        } * scale.get();
        let third = 'labelled: {
            if x < 0.0 {
                break 'labelled x;
            }
            Guard(&scale).nothing().unwrap_or(1.0) * x
        } * scale.get();
        first + second + third
    }

    #[test]
    fn a_temporary_outlives_its_block_and_a_closure_takes_a_whole_variable() {
        assert_eq!(value_and_gradient!(scaled, 1.0), (301.0, 301.0));
    }
}

#[test]
fn a_pattern_fragment_ends_at_a_bar() {
    #[autodiff_runtime::differentiable]
    fn counted(x: f64) -> f64 {
        macro_rules! each {
            ($($case:pat)|+) => { 0.0 $(+ if let $case = 1 { x } else { x * x })+ };
        }
        each!(1 | 2)
    }
    assert_eq!(autodiff_runtime::value_and_gradient!(counted, 3.0), (12.0, 7.0));
}
