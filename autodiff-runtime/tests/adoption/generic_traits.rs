//! Traits with parameters, of which one type has several impls.

#[autodiff_runtime::differentiable]
mod several {
    pub trait Absorb<T> {
        fn absorb(&mut self, item: T);
    }

    pub trait Dot<Other = Self> {
        type Output;
        fn dot(&self, other: &Other) -> Self::Output;
    }

    pub trait Horner<const N: usize> {
        fn horner(&self, coefficients: [f64; N]) -> f64;
    }

    pub struct Level(f64);

    impl Absorb<f64> for Level {
        fn absorb(&mut self, item: f64) {
            self.0 *= item;
        }
    }

    impl Absorb<[f64; 2]> for Level {
        fn absorb(&mut self, [a, b]: [f64; 2]) {
            self.absorb(a + b);
        }
    }

    impl Dot for Level {
        type Output = f64;

        fn dot(&self, other: &Self) -> f64 {
            self.0 * other.0
        }
    }

    impl Dot<f64> for Level {
        type Output = Self;

        fn dot(&self, other: &f64) -> Self {
            Self(self.0 / other)
        }
    }

    impl<const N: usize> Horner<N> for Level {
        fn horner(&self, coefficients: [f64; N]) -> f64 {
            coefficients.iter().fold(0.0, |sum, it| sum * self.0 + it)
        }
    }

    fn by_object(level: &mut dyn Absorb<f64>, x: f64) {
        level.absorb(x);
    }

    pub fn the_arguments_choose_the_impl(x: f64, y: f64) -> f64 {
        let mut level = Box::new(Level(x));
        level.absorb(y);
        level.absorb([x, y]);
        by_object(&mut *level, x);
        level.dot(&level.dot(&y)) * level.horner([x, y]) * level.horner([y, 1.0, x])
    }

    cases!(the_arguments_choose_the_impl);
}

#[autodiff_runtime::differentiable]
mod only_in_the_trait {
    use num_traits::{Float, FloatConst};

    pub trait Easing<F> {
        fn ease(&self, time: F) -> F;
    }

    pub struct Sine;

    impl<F: Float + FloatConst> Easing<F> for Sine {
        fn ease(&self, time: F) -> F {
            (time * F::FRAC_PI_2()).sin()
        }
    }

    pub fn a_parameter_that_the_type_lacks(x: f64, y: f64) -> f64 {
        Sine.ease(x) * y
    }

    cases!(a_parameter_that_the_type_lacks);
}
