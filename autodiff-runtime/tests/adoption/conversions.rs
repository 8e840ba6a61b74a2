//! Conversions, and the types of std that hold no floats.

#[autodiff_runtime::differentiable]
#[allow(clippy::from_over_into, reason = "older crates do this")]
mod own {
    #[derive(Clone, Copy)]
    pub struct Polar {
        radius: f64,
        angle: f64,
    }

    impl Into<[f64; 2]> for Polar {
        fn into(self) -> [f64; 2] {
            [self.radius * self.angle.cos(), self.radius * self.angle.sin()]
        }
    }

    fn area(corner: impl Into<[f64; 2]>) -> f64 {
        corner.into().iter().product()
    }

    pub fn an_impl_of_into(x: f64, y: f64) -> f64 {
        let point = Polar { radius: x, angle: y };
        let [across, _]: [f64; 2] = point.into();
        across * area(point)
    }

    pub struct Logarithm(f64);

    impl TryFrom<f64> for Logarithm {
        type Error = &'static str;

        fn try_from(x: f64) -> Result<Self, Self::Error> {
            if x > 1.0 { Ok(Self(x.ln())) } else { Err("it is too small") }
        }
    }

    pub fn an_impl_of_try_from(x: f64, y: f64) -> f64 {
        let second: Result<Logarithm, _> = y.try_into();
        Logarithm::try_from(x).map_or(x, |it| it.0) * second.map_or(y, |it| it.0)
    }

    pub fn tuples_of_four(x: f64, y: f64) -> f64 {
        let (a, b, c, d) = [x, y, x * y, 2.0].into();
        let reversed: [f64; 4] = (d, c, b, a).into();
        reversed[0] * reversed[1].sin() + reversed[2] / reversed[3]
    }

    pub enum Level {
        Error,
        Fine(f64),
    }

    impl TryFrom<f64> for Level {
        type Error = ();

        fn try_from(x: f64) -> Result<Self, ()> {
            Ok(if x > 1.0 { Self::Fine(x * x) } else { Level::Error })
        }
    }

    pub fn a_variant_named_error(x: f64, y: f64) -> f64 {
        if let Ok(Level::Fine(square)) = Level::try_from(x) { square * y } else { y }
    }

    pub struct Gauge(f64);

    impl Gauge {
        fn into(self) -> f64 {
            2.0 * self.0
        }
    }

    impl From<Gauge> for f64 {
        fn from(gauge: Gauge) -> f64 {
            5.0 * gauge.0
        }
    }

    pub fn an_inherent_into_comes_first(x: f64, y: f64) -> f64 {
        Gauge(x).into() * y
    }

    cases!(an_impl_of_into an_impl_of_try_from tuples_of_four a_variant_named_error an_inherent_into_comes_first);
}

#[autodiff_runtime::differentiable]
mod discrete {
    use std::num::NonZeroUsize;
    use std::time::Duration;

    pub struct Schedule {
        steps: NonZeroUsize,
        period: Duration,
        rate: f64,
    }

    fn decay(schedule: &Schedule, delay: Duration) -> f64 {
        (-schedule.rate * (schedule.period * 2 + delay).as_secs_f64()).exp() / schedule.steps.get() as f64
    }

    pub fn counts_and_durations(x: f64, y: f64) -> f64 {
        let schedule = Schedule { steps: NonZeroUsize::MIN, period: Duration::from_millis(250), rate: x * y };
        decay(&schedule, Duration::from_secs(1))
    }

    cases!(counts_and_durations);
}

#[cfg(feature = "num-traits")]
#[autodiff_runtime::differentiable]
mod numbers {
    use num_traits::{AsPrimitive, Float, FromPrimitive, cast};

    fn by_primitives<T: Float + FromPrimitive>(x: T) -> T {
        T::from_f64(x.to_f64().unwrap().exp()).unwrap() * x
    }

    fn by_casts<T: Float, N: num_traits::NumCast>(x: T, count: N) -> T {
        let wide: f64 = cast(x).unwrap();
        cast::<f64, T>(wide.sin()).unwrap() / cast(count).unwrap()
    }

    fn squared<T: AsPrimitive<f64>>(x: T) -> f64 {
        x.as_().powi(2)
    }

    pub fn generic_floats_go_through_f64(x: f64, y: f64) -> f64 {
        by_primitives(x) * by_casts(y, 3) + squared(x) * squared(2_u8)
    }

    cases!(generic_floats_go_through_f64);
}
