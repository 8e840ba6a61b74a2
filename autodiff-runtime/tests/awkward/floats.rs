//! The methods and operators of `f64` and `f32`.

#![allow(deprecated, reason = "`abs_sub` is still stable")]

macro_rules! tables {
    ($F:ty) => {
        use crate::harness::*;
        type F = $F;
        mod mirror {
            pub type F = crate::harness::Exact;
        }

        typed_table! { operators:
            |x: F| -x, reals(1);
            |x: F, y: F| (x + y, x - y, x * y), reals(2);
            |x: F, y: F| x / y, reals(2);
            |x: F, y: F| x % y, reals(2) + at([[1.0, 0.1], [0.3, 0.1], [-6.0, 2.0]]);
            |x: F, y: F| [-&x, &x + y, x - &y, &x * &y, &x / y, x % &y] => [-x, x + y, x - y, x * y, x / y, x % y], reals(2);
            |x: F, y: F| { let mut z = [x; 5]; z[0] += y; z[1] -= &y; z[2] *= y; z[3] /= &y; z[4] %= y; z }, reals(2);
            |x: F| (x as f32, x as f64, x as i32 as f64) => (x, x, returned(2)), reals(1).single();
        }

        typed_table! { methods:
            |x: F| [x.floor(), x.ceil(), x.round(), x.round_ties_even(), x.trunc(), x.signum(), x.fract()], reals(1);
            |x: F| (x.next_up(), x.next_down()) => (x, x), reals(1);
            |x: F| (x.abs(), x.to_degrees(), x.to_radians()), reals(1);
            |x: F, y: F| (x.max(y), x.min(y), x.midpoint(y)), reals(2);
            |x: F, y: F| x.copysign(y), reals(2);
            |x: F, y: F| x.abs_sub(y) => if x > y { x - y } else { 0.0.into() }, reals(2);
            |x: F, y: F| (x.div_euclid(y), x.rem_euclid(y)), reals(2);
            |x: F, low: F, high: F| x.clamp(low, high), reals(3);
            |x: F, y: F, z: F| x.mul_add(y, z), reals(3);

            |x: F, y: F| if x.total_cmp(&y).is_lt() { x } else { y }, reals(2);

            |x: F| (x.recip(), x.sqrt(), x.cbrt()), reals(1);
            |x: F| [x.powi(0), x.powi(1), x.powi(2), x.powi(3), x.powi(17), x.powi(-1), x.powi(-2)], reals(1);
            |x: F, y: F| x.powf(y), reals(2);
            |x: F, y: F| x.hypot(y), reals(2);
            |x: F| (x.exp(), x.exp2(), x.exp_m1()), reals(1);
            |x: F| [x.ln(), x.ln_1p(), x.log2(), x.log10()], reals(1);
            |x: F, y: F| x.log(y), reals(2);
            |x: F| ([x.sin(), x.cos(), x.tan()], x.sin_cos()), reals(1);
            |x: F| (x.asin(), x.acos(), x.atan()), reals(1);
            |y: F, x: F| y.atan2(x), reals(2);
            |x: F| (x.sinh(), x.cosh(), x.tanh()), reals(1);
            |x: F| (x.asinh(), x.acosh(), x.atanh()), reals(1);
        }
    };
}

mod double {
    tables!(f64);
}

mod single {
    tables!(f32);
}

#[test]
fn every_method_has_a_row() {
    crate::harness::expect_rows(&["rules/float.rs"], &[include_str!("floats.rs")]);
}
