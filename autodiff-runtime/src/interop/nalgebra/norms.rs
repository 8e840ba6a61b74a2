//! Norms, directions and extremes.

use super::Float;
use crate::Scalar;
use crate::interop::bulk::vectors::{add_scaled, binade, dot, largest, normalize, over, scale_all, turn};
use crate::interop::bulk::{Floats, Input, Kept, Operand, Reduction, Step, Terms, Way};
use crate::interop::maps::{Direction, Length, SquaredLength, if_moderate, nothing};
use crate::real::partials;
use crate::rules::parts::{join_option, share};
use crate::shadow::Dual;
use crate::step::block::{Lent, blockwise_lent};
use crate::step::{Invocation, complete};
use crate::tape::apex::Cone;
use crate::tape::trace::wants_curvatures;
use crate::tape::weighted_sum;
use autodiff_macros::rules;
use nalgebra::allocator::Allocator;
use nalgebra::constraint::{DimEq, SameNumberOfColumns, SameNumberOfRows, ShapeConstraint};
use nalgebra::{DefaultAllocator, Dim, Matrix, OMatrix, Storage, StorageMut};

fn scaled(mut floats: Vec<f64>, factor: f64) -> Vec<f64> {
    scale_all(&mut floats, factor);
    floats
}

/// The direction of a vector and its length. nalgebra's own length is lost when the squares overflow or underflow.
fn polar(mut floats: Vec<f64>) -> (Vec<f64>, f64) {
    let length = normalize(&mut floats);
    (floats, length)
}

fn sign(x: f64) -> f64 {
    partials::abs([x], x.abs())[0]
}

/// The step to the operand over its length. Zero has no direction.
fn normalization<T: Floats>(operand: &Dual<T>) -> Step<impl Terms + use<T>> {
    let turning = || {
        let mut length = 0.0;
        let unit = operand.value.rewritten(|floats| {
            length = normalize(floats);
            if length == 0.0 {
                floats.fill(f64::NAN);
            }
        });
        (unit, length)
    };
    let step = Step::new().term(Input::of(operand), || {
        let (unit, length) = turning();
        move |_: Way, source: &[f64], target: &mut [f64]| {
            add_scaled(target, 1.0, &source.rewritten(|source| turn(source, &unit, length)));
        }
    });
    step.bend(|| {
        let (unit, length) = turning();
        move |cotangent: &[f64], [tangent]: [Vec<f64>; 1]| {
            let [turned, adjoint] = [&tangent[..], cotangent].map(|floats| {
                let mut turned = floats.to_vec();
                turn(&mut turned, &unit, length);
                turned
            });
            let weights = [dot(&unit, cotangent), dot(&turned, cotangent), dot(&unit, &tangent)];
            [(0..unit.len()).map(|i| -dot(&weights, &[turned[i], unit[i], adjoint[i]]) / length).collect()]
        }
    })
}

/// The greatest entry or size of an entry, or with an `order` of -1 the least. Those that tie for it share equally.
fn extreme<T: Floats, F: Scalar>(matrix: &Dual<T>, of_sizes: bool, order: f64, value: F) -> Dual<F> {
    let (input, floats) = (Input::of(matrix), matrix.value.kept());
    // nalgebra's comparisons start afresh after each NaN, and return one that comes last.
    let first = floats.iter().rposition(|x| x.is_nan()).map_or(0, |nan| (nan + 1).min(floats.len() - 1));
    let is_extreme = |x: f64| x.is_nan() || value.widen() == if of_sizes { x.abs() } else { x };
    let extremes = || floats.iter().copied().enumerate().skip(first).filter(|&(_, x)| is_extreme(x));
    let step = Step::new().gradient(input, || {
        let share = 1.0 / extremes().count() as f64;
        Kept::floats(floats.len(), |slopes| {
            extremes().for_each(|(i, x)| slopes[i] = if of_sizes { sign(x) * share } else { share });
        })
    });
    let step = step.by_floats(|| {
        let extremes = Vec::from_iter(extremes());
        move |slots: &[Vec<u32>]| {
            let contestant = |&(i, x): &(usize, f64)| match slots[0][i] {
                slot if !of_sizes => slot,
                slot if x == 0.0 => Cone::Length.of(vec![slot]),
                slot => weighted_sum((slot, sign(x)), (0, 0.0)),
            };
            vec![Cone::Extreme(order).of(extremes.iter().map(contestant).collect())]
        }
    });
    step.finish(value)
}

/// `sign(x) (|x| / norm)^(power - 1)`. The entries are measured by the one whose power is greatest, so none overflows.
fn lp_slopes(floats: Vec<f64>, power: i32) -> Vec<f64> {
    let sizes = floats.iter().map(|x| x.abs());
    let unit = if power > 0 { largest(&floats) } else { sizes.clone().fold(f64::INFINITY, f64::min) };
    if unit == 0.0 || power == 0 {
        return vec![0.0; floats.len()];
    }
    let norm = sizes.map(|size| (size / unit).powi(power)).sum::<f64>().powf(f64::from(power).recip());
    floats.iter().map(|&x| sign(x) * (x.abs() / unit / norm).powi(power - 1)).collect()
}

/// The angle falls as `own` turns towards `other`, at a rate of one over its length.
///
/// Vectors that are parallel but for `rounding` are at the tip of a cone, where the slope is 0.
fn angle_slopes(own: Vec<f64>, other: Vec<f64>, rounding: f64) -> Vec<f64> {
    let [unit, other_unit] = [&own, &other].map(|floats| binade(largest(floats)));
    let (own, other) = (scaled(own, unit.recip()), scaled(other, other_unit.recip()));
    let squared = dot(&own, &own);
    // The part of `other` across `own` is a small difference if they are nearly parallel. A fused product keeps its
    // digits, and a second pass takes out what the rounded share left along `own`.
    let share = over(dot(&own, &other), squared);
    let mut across: Vec<_> = own.iter().zip(&other).map(|(a, &b)| (-share).mul_add(*a, b)).collect();
    let share = over(dot(&own, &across), squared);
    add_scaled(&mut across, -share, &own);
    if squared == 0.0 || across.iter().zip(&other).all(|(x, b)| x.abs() <= 4.0 * rounding * b.abs()) {
        return vec![0.0; own.len()];
    }
    scaled(polar(across).0, -1.0 / squared.sqrt() / unit)
}

#[cfg_attr(not(debug_assertions), inline(always))]
fn length<F: Float, R: Dim, C: Dim, S: Storage<F, R, C>>(
    matrix: Lent<Matrix<F, R, C, S>>,
) -> impl Invocation<Out = F> {
    let value = matrix.value.norm();
    blockwise_lent::<Length, _, _, _>(
        (matrix, if_moderate(value)),
        move |_, _| value,
        move |matrix, _| Step::reduce(&matrix, Reduction::Length, None).finish(value),
    )
}

#[cfg_attr(not(debug_assertions), inline(always))]
fn squared_length<F: Float, R: Dim, C: Dim, S: Storage<F, R, C>>(
    matrix: Lent<Matrix<F, R, C, S>>,
) -> impl Invocation<Out = F> {
    let value = matrix.value.norm_squared();
    blockwise_lent::<SquaredLength, _, _, _>(
        (matrix, nothing()),
        move |_, _| value,
        move |matrix, _| {
            let step = Step::new()
                .gradient(Input::of(&matrix), || matrix.value.rewritten(|floats| scale_all(floats, 2.0)));
            step.of_inner_product(|| [matrix.value.kept(), matrix.value.kept()]).finish(value)
        },
    )
}

#[rules]
impl<F: Float, R: Dim, C: Dim, S: Storage<F, R, C>> NormRules<F, R, C, S> for Matrix<F, R, C, S> {
    fn max(this: Dual<&Self>) -> Dual<F> {
        extreme(&this, false, 1.0, Matrix::max(this.value))
    }

    fn min(this: Dual<&Self>) -> Dual<F> {
        extreme(&this, false, -1.0, Matrix::min(this.value))
    }

    fn amax(this: Dual<&Self>) -> Dual<F> {
        extreme(&this, true, 1.0, this.value.amax())
    }

    fn amin(this: Dual<&Self>) -> Dual<F> {
        extreme(&this, true, -1.0, this.value.amin())
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn norm(this: Lent<Self>) -> impl Invocation<Out = F> {
        length(this)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn magnitude(this: Lent<Self>) -> impl Invocation<Out = F> {
        length(this)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn norm_squared(this: Lent<Self>) -> impl Invocation<Out = F> {
        squared_length(this)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn magnitude_squared(this: Lent<Self>) -> impl Invocation<Out = F> {
        squared_length(this)
    }

    fn lp_norm(this: Dual<&Self>, power: Dual<i32>) -> Dual<F> {
        let (value, gradient) =
            (this.value.lp_norm(power.value), || lp_slopes(this.value.floats(), power.value));
        Step::new().gradient(Input::of(&this), gradient).first_order("`lp_norm`").finish(value)
    }

    fn metric_distance<R2: Dim, C2: Dim, S2: Storage<F, R2, C2>>(
        this: Dual<&Self>,
        other: Dual<&Matrix<F, R2, C2, S2>>,
    ) -> Dual<F>
    where
        ShapeConstraint: SameNumberOfRows<R, R2> + SameNumberOfColumns<C, C2>,
    {
        let value = this.value.metric_distance(other.value);
        let gaps = || this.value.iter().zip(other.value).map(|(a, b)| a.widen() - b.widen());
        if wants_curvatures() {
            // An apex needs slots for its vector, so the gaps are a step of their own.
            let (gaps, terms) =
                (Vec::from_iter(gaps()), [Operand::without_floats(&this), Operand::without_floats(&other)]);
            let gaps = Step::combination(terms, [1.0, -1.0], &gaps).finish(gaps);
            return Step::reduce(&gaps, Reduction::Length, None).finish(value);
        }
        let slopes = |sign: f64| {
            Kept::floats(this.value.len(), |slopes| {
                slopes.iter_mut().zip(gaps()).for_each(|(slope, gap)| *slope = sign * gap);
                normalize(slopes);
            })
        };
        Step::new()
            .gradient(Input::of(&this), || slopes(1.0))
            .gradient(Input::of(&other), || slopes(-1.0))
            .finish(value)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn normalize(this: Lent<Self>) -> impl Invocation<Out = OMatrix<F, R, C>>
    where
        DefaultAllocator: Allocator<R, C>,
    {
        let (length, general) =
            (this.value.norm(), |this: Dual<&Self>, _| normalization(&this).finish(this.value.normalize()));
        blockwise_lent::<Direction, _, _, _>((this, if_moderate(length)), |this, _| this.normalize(), general)
    }

    fn try_normalize(this: Dual<&Self>, least: Dual<F>) -> Dual<Option<OMatrix<F, R, C>>>
    where
        DefaultAllocator: Allocator<R, C>,
    {
        join_option(this.value.try_normalize(least.value).map(|value| normalization(&this).finish(value)))
    }

    fn normalize_mut(this: Dual<&mut Self>) -> Dual<F>
    where
        S: StorageMut<F, R, C>,
    {
        let (step, length) =
            (normalization(&share(&this)), complete(Self::autodiff_path_derivative_of_norm(share(&this))));
        this.value.normalize_mut();
        step.finish_in(this);
        length
    }

    fn angle<R2: Dim, C2: Dim, S2: Storage<F, R2, C2>>(
        this: Dual<&Self>,
        other: Dual<&Matrix<F, R2, C2, S2>>,
    ) -> Dual<F>
    where
        ShapeConstraint: DimEq<R, R2> + DimEq<C, C2>,
    {
        let (a, b) = (|| this.value.floats(), || other.value.floats());
        let step = Step::new().gradient(Input::of(&this), || angle_slopes(a(), b(), F::rounding()));
        step.gradient(Input::of(&other), || angle_slopes(b(), a(), F::rounding()))
            .first_order("`angle`")
            .finish(this.value.angle(other.value))
    }
}
