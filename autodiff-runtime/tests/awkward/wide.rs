//! `wide`. A row's operand is the last lane of a vector, whose first lane is a NaN that must not spread.

#![allow(deprecated, reason = "`powf` and `blend` have rules")]

use crate::harness::*;

mod mirror {
    pub type F = crate::harness::Exact;
    pub type V = F;
}

/// Beyond these sizes, `wide` gives up on the value of a wave.
fn angles() -> Inputs {
    reals(1).only(|p| p[0].abs() < 1e3)
}

/// The same goes for a huge exponent, and an infinite base.
fn powers() -> Inputs {
    reals(2).only(|p| p[1].abs() < 1e3 && !p[0].is_infinite())
}

/// With crossed bounds `wide` returns the lower one, and with a NaN among them what its backend does.
fn clamp(index: usize, x: Exact, low: Exact, high: Exact) -> Exact {
    let bounds = if x > high { [high, low] } else { [low, high] };
    [x].into_iter().chain(bounds).find(|it| *it == returned(index)).unwrap_or(x)
}

macro_rules! tables {
    ($V:ident: [$F:ty; $N:literal] $(, $more:ident)?) => {
        mod $V {
            use super::*;
            type F = $F;
            type V = ::wide::$V;

            #[differentiable]
            impl Operand for V {
                fn read(p: &[f64], next: &mut usize) -> Self {
                    let mut lanes = [0.5; $N];
                    (lanes[0], lanes[$N - 1]) = (F::NAN, F::read(p, next));
                    Self::new(lanes)
                }
            }

            #[differentiable]
            impl Flat for V {
                fn flat(self) -> Vec<f64> {
                    self.as_array()[$N - 1].flat()
                }
            }

            // What depends on the number of lanes.
            typed_table! { lanes:
                |x: [F; $N]| [V::from_array(x).to_array(), V::from(&x[..]).into(), V::splat(x[1]).to_array(), V::from(x[0]).to_array()]
                    => [x, x, [x[1]; $N], [x[0]; $N]], scaled($N, &[0.0]) + holding($N, &[MARKED_NAN]).only(|p| p[0].is_nan());
                |x: [F; $N]| { let mut v = V::from(x); v.as_mut_array()[0] = x[1]; v.reduce_add() } => x[1] + x[1..].iter().sum::<F>(), lists($N);
                |x: [F; $N]| V::new(x).reduce_mul() => x.iter().product::<F>(), holding($N, &[0.0, 1e150, 1e-150, NAN]) + scaled($N, &[0.0]);
                |x: [F; $N]| [V::new(x).reduce_max(), V::new(x).reduce_min()] => [chosen(0, &x), chosen(1, &x)], lists($N);
                |x: V, y: V| x.simd_gt(y).select(x * y, y.sqrt()) => if x > y { x * y } else { y.sqrt() }, lists(2);
            }
            $($more!();)?
        }
    };
}

/// What one text defines for every type. It is tried on the narrowest of each precision.
macro_rules! formulas {
    () => {
        typed_table! { arithmetic:
            |x: V, y: V| [x + y, &x - y, x * &y, -x, -&y] => [x + y, x - y, x * y, -x, -y], reals(2);
            |x: V, y: V| x / y, reals(2);
            |x: V, y: F| [x + y, y - x, y * x, x / y], reals(2);
            |x: V, y: V| { let mut z = [x; 4]; z[0] += y; z[1] -= &y; z[2] *= y; z[3] /= y; z }, reals(2);
            |x: V, y: V| ([x, y].iter().sum::<V>(), [x, y].into_iter().product::<V>(), x.midpoint(y)), reals(2);
            |x: V, y: V, z: V| [x.mul_add(y, z), x.mul_sub(y, z), x.mul_neg_add(y, z), x.mul_neg_sub(y, z)]
                => [x * y + z, x * y - z, z - x * y, -z - x * y], reals(3);
            |x: V| [x.floor(), x.ceil(), x.round(), x.trunc(), x.signum(), x.fract(), x.abs(), x.to_degrees(), x.to_radians()], reals(1);
            |x: V, y: V| (x.copysign(y), x.flipsign(y)) => (x.copysign(y), if y.is_sign_negative() { -x } else { x }), reals(2);
            |x: V, y: V| x.rem_euclid(y) => left_of(0, x, y), reals(2);
            |x: V| x.abs() * x.abs() => x * x, each_of(&[0.0]);
        }

        typed_table! { choices_and_estimates:
            |x: V, y: V| [x.max(y), x.min(y), x.fast_max(y), x.fast_min(y)] => [0, 1, 2, 3].map(|k| chosen(k, &[x, y])), reals(2);
            |x: V, low: V, high: V| [x.clamp(low, high), x.fast_clamp(low, high)] => [0, 1].map(|k| clamp(k, x, low, high)), reals(3);
            |x: V| [x.recip(), x.recip_sqrt(), x.sqrt()] => [x.recip(), x.powf(-0.5), x.sqrt()], reals(1);
        }

        typed_table! { masks:
            |x: V, y: V| [x.simd_eq(y) & x, y & x.simd_ne(y), x.simd_lt(y).blend(x, y), (x.simd_le(y) | x.simd_ge(y)).bitselect(x, y)]
                => [(x == y, x, 0.0.into()), (x != y, y, 0.0.into()), (x < y, x, y), (x <= y || x >= y, x, y)].map(|(is_set, a, b)| if is_set { a } else { b }),
                reals(2);
            |x: V| [(!x.is_nan() ^ x.is_finite()) & x, x.is_sign_negative().select(x, -x), x.is_sign_positive() & x]
                => [if x.to_f64().is_infinite() { x } else { 0.0.into() }, x * -x.signum(), x * f64::from(!x.is_sign_negative())], reals(1).only(|p| !p[0].is_nan());
            |x: V| if x.is_nan().all() || x.is_nan().none() || !x.is_nan().any() { -x } else { x } => x, each_of(&[0.0, INFINITY]);
        }

        typed_table! { functions:
            |x: V| x.cbrt(), reals(1);
            |x: V, y: V| x.powf_simd(y) => x.powf(y), powers();
            |x: V, y: F| x.powf(y), powers();
            |x: V| [x.exp(), x.exp2(), x.exp_m1()], reals(1);
            |x: V| [x.ln(), x.ln_1p(), x.log2(), x.log10()], reals(1);
            |x: V| ([x.sin(), x.cos(), x.tan()], x.sin_cos()), angles();
            |x: V| [x.asin(), x.acos(), x.atan()], reals(1);
            |y: V, x: V| y.atan2(x), reals(2);
            |x: V| [x.sinh(), x.cosh(), x.tanh()], reals(1);
        }
    };
}

tables!(f32x4: [f32; 4], formulas);
tables!(f32x8: [f32; 8]);
tables!(f32x16: [f32; 16]);
tables!(f64x2: [f64; 2], formulas);
tables!(f64x4: [f64; 4]);
tables!(f64x8: [f64; 8]);

#[test]
fn every_rule_has_a_row() {
    expect_rows(&["interop/wide.rs"], &[include_str!("wide.rs")]);
}
