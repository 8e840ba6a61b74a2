//! Traits, bounds and impls as published crates spell them.

#[autodiff_runtime::differentiable]
mod namesakes {
    /// Its methods differ from the floats' own, so that taking the wrong one shows.
    pub trait Roots: Sized {
        fn sqrt(self) -> Self;
        fn powi(self, n: i32) -> Self;
    }

    impl Roots for f64 {
        fn sqrt(self) -> f64 {
            self * 3.0
        }

        fn powi(self, n: i32) -> f64 {
            self * f64::from(n)
        }
    }

    fn by_bound<T: Roots>(x: T) -> T {
        x.sqrt().powi(2)
    }

    pub fn a_float_keeps_its_own_method(x: f64, y: f64) -> f64 {
        let inferred = by_bound(y);
        inferred.sqrt() * [x, y].into_iter().map(|it| it.powi(3)).sum::<f64>()
    }

    pub trait Magnitude {
        fn abs(&self) -> f64;
    }

    impl Magnitude for f64 {
        fn abs(&self) -> f64 {
            *self * 5.0
        }
    }

    pub fn a_reference_finds_the_trait_first(x: f64, y: f64) -> f64 {
        [x, y].iter().map(|it| it.abs()).product::<f64>() * <f64>::sqrt(x)
    }

    cases!(a_float_keeps_its_own_method a_reference_finds_the_trait_first);
}

#[autodiff_runtime::differentiable]
mod floats {
    use num_traits::Float;

    pub trait Real: Float {
        fn half() -> Self;
    }

    impl Real for f64 {
        fn half() -> f64 {
            0.5
        }
    }

    fn energy<T: Real>(mass: T, speed: T) -> T {
        T::half() * mass * speed.powi(2).sqrt()
    }

    pub trait Filter<T> {
        fn run(&mut self, input: T) -> T;
    }

    pub struct Leak<T> {
        level: T,
    }

    impl<T: Float> Filter<T> for Leak<T> {
        fn run(&mut self, input: T) -> T {
            self.level = self.level.tanh() + input;
            self.level
        }
    }

    pub fn a_trait_that_extends_float(x: f64, y: f64) -> f64 {
        energy(x, y)
    }

    pub fn a_parameter_that_is_always_a_float(x: f64, y: f64) -> f64 {
        let mut leak = Leak { level: x };
        leak.run(y) * leak.run(x)
    }

    fn widened<T: From<U>, U>(narrow: U) -> T {
        <T as From<U>>::from(narrow)
    }

    pub fn a_qualified_conversion(x: f64, y: f64) -> f64 {
        widened::<f64, f64>(x * y) * widened::<f64, i32>(3)
    }

    cases!(a_trait_that_extends_float a_parameter_that_is_always_a_float a_qualified_conversion);
}

#[cfg(feature = "num-complex")]
#[autodiff_runtime::differentiable]
mod complex {
    use num_complex::{Complex, ComplexFloat};
    use num_traits::Float;
    use std::ops::Mul;

    /// Each bound names one of the two products that its type has.
    fn spiral<T>(z: Complex<T>, rate: T) -> Complex<T>
    where
        T: Float + Mul<Complex<T>, Output = Complex<T>>,
        Complex<T>: ComplexFloat + Mul<T, Output = Complex<T>>,
    {
        (rate * rate * z * z * rate).exp()
    }

    pub fn bounds_on_mixed_products(x: f64, y: f64) -> f64 {
        spiral(Complex::new(x, y), y).im
    }

    cases!(bounds_on_mixed_products);
}

#[autodiff_runtime::differentiable]
mod borrowed {
    use std::ops::Mul;

    pub struct Gain(f64);

    impl<'a> Mul<&'a Gain> for &'a Gain {
        type Output = Gain;

        fn mul(self, other: &Gain) -> Gain {
            Gain(self.0 * other.0)
        }
    }

    fn chained(first: &Gain, x: f64) -> Gain {
        first * &Gain(x.sin())
    }

    pub fn operands_of_one_lifetime(x: f64, y: f64) -> f64 {
        chained(&Gain(y), x).0
    }

    pub trait Tally {
        fn add(&mut self, x: f64);
        fn total(&self) -> &f64;
    }

    impl Tally for Gain {
        fn add(&mut self, x: f64) {
            self.0 = self.0 * x + 1.0;
        }

        fn total(&self) -> &f64 {
            &self.0
        }
    }

    pub struct Reading<'t>(&'t f64);

    #[allow(mismatched_lifetime_syntaxes, unknown_lints, reason = "old code hides such lifetimes")]
    fn read(tally: &dyn Tally) -> Reading {
        Reading(tally.total())
    }

    fn once(tally: &mut dyn Tally, x: f64) {
        tally.add(x);
    }

    fn twice(tally: &mut dyn Tally, x: f64) {
        once(tally, x);
        once(tally, x * x);
    }

    pub fn an_object_that_is_lent_twice(x: f64, y: f64) -> f64 {
        let mut gain = Gain(x);
        twice(&mut gain, y);
        *read(&gain).0
    }

    cases!(operands_of_one_lifetime an_object_that_is_lent_twice);
}

#[autodiff_runtime::differentiable]
mod extensions {
    pub trait Middle {
        fn middle(self) -> f64;
    }

    impl Middle for &[f64] {
        fn middle(self) -> f64 {
            self[self.len() / 2]
        }
    }

    pub fn a_trait_of_borrowed_slices(x: f64, y: f64) -> f64 {
        let (vector, array) = (Vec::from([x, x * y, y]), [y, x.sin()]);
        vector.middle() * array.middle()
    }

    /// It is not the runtime's.
    pub trait Scalar: num_traits::Float {
        const TWO: Self;
    }

    impl Scalar for f64 {
        const TWO: f64 = 2.0;
    }

    fn half_root<S: Scalar>(x: S) -> S {
        S::sqrt(x) / S::TWO
    }

    pub fn a_trait_named_scalar(x: f64, y: f64) -> f64 {
        half_root(x * y)
    }

    cases!(a_trait_of_borrowed_slices a_trait_named_scalar);
}

#[autodiff_runtime::differentiable]
mod associated {
    pub trait Layer {
        type Out;
        fn forward(&self, x: f64) -> Self::Out;

        fn boxed(self) -> Box<dyn Layer<Out = Self::Out>>
        where
            Self: Sized + 'static,
        {
            Box::new(self)
        }
    }

    #[derive(Debug, Clone, Copy)]
    pub struct Scale(pub f64);

    impl Layer for Scale {
        type Out = f64;
        fn forward(&self, x: f64) -> Self::Out {
            self.0 * x
        }
    }

    impl std::ops::Mul for Scale {
        type Output = Self;
        fn mul(self, other: Self) -> Self {
            assert!(other.0 > 0.0, "{{self}} is {self:?}");
            Scale(self.0 * other.0)
        }
    }

    pub struct Shifted<L>(pub L);

    impl<L: Layer> Layer for Shifted<L> {
        type Out = L::Out;
        fn forward(&self, x: f64) -> Self::Out {
            self.0.forward(x + 1.0)
        }
    }

    pub fn f(x: f64) -> f64 {
        Shifted(Scale(x) * Scale(x)).boxed().forward(x)
    }
}

#[test]
fn a_trait_may_name_its_types_and_bound_its_provided_methods() {
    assert_eq!(autodiff_runtime::gradient!(associated::f, 2.0), 16.0);
}

#[test]
#[should_panic(expected = "{self} is Scale(-1.0)")]
fn an_operator_may_format_its_receiver() {
    autodiff_runtime::gradient!(associated::f, -1.0);
}
