//! Eigenvalues, singular values and their vectors, and the functions of a matrix that are defined through them.
//!
//! Each row is a function that does not depend on the signs of the vectors, or on the order of the eigenvalues.

use crate::harness::*;
use nalgebra::*;

/// `function`, with slopes from central differences in the oracle's precision. An iteration branches on ties and
/// stops when the values have converged, so the derivatives of its steps would not do.
fn differenced<R: Exacts>(p: &[Exact], function: impl Fn(&[Exact]) -> R) -> Vec<Exact> {
    let constants: Vec<_> = p.iter().map(|x| x.constant()).collect();
    let size = p.iter().fold(0.0, |size, x| x.to_f64().abs().max(size));
    let step = Exact::from(if size == 0.0 { 1.0 } else { size }) * 1e-32;
    let mut results = function(&constants).exacts();
    for (i, input) in p.iter().enumerate() {
        let [above, below] = [step, -step].map(|step| {
            let mut moved = constants.clone();
            moved[i] += step;
            function(&moved).exacts()
        });
        for (k, result) in results.iter_mut().enumerate() {
            *result += (above[k] - below[k]) / (2.0 * step) * (input - constants[i]);
        }
    }
    results
}

/// None of these rules has a second derivative.
macro_rules! spectral {
    ($name:ident: $(|$p:ident| $function:expr, $inputs:expr;)*) => {
        table! { $name: $(|$p| $function => differenced($p, |$p| $function), $inputs.may_refuse_second();)* }
    };
}

fn of_three(matrices: impl IntoIterator<Item = Matrix3<f64>>) -> Inputs {
    at(matrices.into_iter().map(|matrix| matrix.as_slice().to_vec()))
}

/// A matrix with these eigenvalues, but for rounding.
fn turned(values: [f64; 3]) -> Matrix3<f64> {
    let turn = Rotation3::from_euler_angles(0.3, -0.8, 1.1).into_inner();
    turn * Matrix3::from_diagonal(&values.into()) * turn.transpose()
}

fn nearly_diagonal(noise: f64) -> Matrix3<f64> {
    Matrix3::from_diagonal(&vector![1.5, 3.25, 2.25]) + Matrix3::from_vec(ordinary(9)) * noise
}

fn separated() -> Inputs {
    scaled(9, &[1.0, 1e150, 1e-150]) + of_three([0.0, 4e-15, 1e-13].map(nearly_diagonal))
}

/// The greatest value is on its own.
fn tied() -> Inputs {
    let gaps = [0.0, 1e-14, 1e-11].map(|gap| turned([4.0, 1.0, 1.0 + gap]));
    of_three(gaps) + of_three([Matrix3::from_diagonal(&vector![1.0, 4.0, 1.0])])
}

fn deficient() -> Inputs {
    of_three([
        turned([4.0, 1.0, 0.0]),
        turned([4.0, 0.0, 0.0]),
        Matrix3::from_diagonal(&vector![0.0, 4.0, 1.0]),
    ])
}

spectral! { eigenvalues:
    |p| {
        let a = DMatrix::from_column_slice(3, 3, p);
        [a.symmetric_eigenvalues().max(), a.symmetric_eigen().eigenvalues.max()]
    }, separated() + tied() + deficient();
    |p| DMatrix::from_column_slice(3, 3, p).symmetric_eigen().eigenvalues.map(|x| x.sin()).sum(),
        tied() + of_three([Matrix3::identity(), Matrix3::zeros()]);
}

spectral! { eigenvectors:
    |p| {
        let found = DMatrix::from_column_slice(3, 3, p).symmetric_eigen();
        let top = found.eigenvectors.column(found.eigenvalues.imax());
        top * top[1]
    }, separated() + tied() + deficient();
    |p| {
        let found = DMatrix::from_column_slice(3, 3, p).symmetric_eigen();
        let roots = DMatrix::from_diagonal(&found.eigenvalues.map(|x| x.sqrt()));
        (&found.eigenvectors * roots * found.eigenvectors.transpose()).column(0).into_owned()
    }, tied().may_refuse().within(1e-7) + of_three([turned([4.0, 1.0, 1.0 + 1e-6])]).within(1e-8)
        + of_three([Matrix3::from_diagonal(&vector![1e10, 2.0, 1.0])]);
}

spectral! { singular_values:
    |p| {
        let a = DMatrix::from_column_slice(3, p.len() / 3, p);
        [a.singular_values(), a.transpose().svd(false, false).singular_values]
    }, separated() + scaled(6, &[1.0, 0.0]) + scaled(3, &[1.0]) + deficient().only(|p| p.contains(&0.0));
    |p| DMatrix::from_column_slice(3, 3, p).singular_values().sum(), tied() + of_three([Matrix3::identity()]);
    |p| DMatrix::from_column_slice(3, 3, p).svd(true, false).singular_values.norm_squared(), tied() + deficient();
    // Each half of a tie gets half, and a value of zero gets nothing, as in a central difference.
    |p| DMatrix::from_column_slice(2, 2, p).singular_values(), at([[2.0, 0.0, 0.0, 2.0], [1.0, 2.0, 2.0, 4.0], [0.0; 4]]).against(1.0);
}

spectral! { singular_vectors:
    |p| {
        let a = DMatrix::from_column_slice(3, p.len() / 3, p);
        let (u, v_t) = (a.clone().svd(true, false).u.unwrap(), a.svd(false, true).v_t.unwrap());
        (u.column(0) * u[(1, 0)], v_t.row(0) * v_t[(0, 1)])
    }, scaled(9, &[1.0, 1e150, 1e-150]) + scaled(6, &[1.0, 1e200, 1e-200]) + tied() + deficient();
    |p| {
        let found = DMatrix::from_column_slice(2, p.len() / 2, p).svd(true, true);
        found.u.unwrap() * DMatrix::from_diagonal(&found.singular_values.map(|x| x.sin())) * found.v_t.unwrap()
    }, scaled(6, &[1.0]) + at([[1.0, 2.0, 2.0, 4.0]])
        + at([&[0.6, 0.8, -0.8, 0.6][..], &[1.0, 0.0, 0.0, 1.0], &[0.1, 0.3, 0.2, 0.6, 0.7, 2.1]]).may_refuse();
}

spectral! { pseudo_inverses:
    |p| DMatrix::from_column_slice(3, p.len() / 3, p).pseudo_inverse(convert(0.0)).unwrap().row(0).into_owned(),
        separated() + tied() + scaled(6, &[1.0, 1e150, 1e-150]) + of_three([Matrix3::identity()]);
    // The cut is at 1.25, so a rank of one or two stays.
    |p| DMatrix::from_column_slice(p.len() / 3, 3, p).pseudo_inverse(convert(1.25)).unwrap().column(0).into_owned(),
        tied() + deficient() + of_three([turned([4.0, 2.0, 0.5]), turned([2.0, 2.0, 1.0]), Matrix3::zeros()])
            + at([[2.0, 0.1, 0.3, -0.4, 1.0, 0.2], [0.1, 0.3, 0.2, 0.6, 0.7, 2.1]]);
}

table! { other_sizes_and_precisions:
    // nalgebra has algorithms of their own for these two.
    |p| { let found = Matrix2::from_column_slice(p).svd(true, true); (found.u.unwrap() * found.v_t.unwrap() * p[0], found.singular_values) }
        => differenced(p, |p| {
            let found = DMatrix::from_column_slice(2, 2, p).svd(true, true);
            (found.u.unwrap() * found.v_t.unwrap() * p[0], found.singular_values)
        }),
        (scaled(4, &[1.0, 1e150, 1e-150]) + at([[1.0, 3.0, 2.0, 1.0]])).may_refuse_second();
    |p| Matrix3::from_column_slice(p).svd(true, true).singular_values
        => differenced(p, |p| DMatrix::from_column_slice(3, 3, p).singular_values()),
        (separated() + of_three([turned([1.0, 1e-7, 1e-9])]).within(1e-5)).may_refuse_second();
    |p| {
        let found = Matrix3::from_column_slice(p).cast::<f32>().symmetric_eigen();
        (found.eigenvectors * Matrix3::from_diagonal(&found.eigenvalues.map(f32::sqrt)) * found.eigenvectors.transpose()).m21
    } => differenced(p, |p| {
        let found = DMatrix::from_column_slice(3, 3, p).symmetric_eigen();
        (&found.eigenvectors * DMatrix::from_diagonal(&found.eigenvalues.map(Exact::sqrt)) * found.eigenvectors.transpose())[(1, 0)]
    }), (tied().may_refuse() + of_three([turned([4.0, 2.0, 1.0]), turned([4.0, 1.0, 1.1])])).single().may_refuse_second();
}

/// Taylor's series, for a matrix whose entries are at most about 3.
fn exponential(a: DMatrix<Exact>) -> DMatrix<Exact> {
    let identity = DMatrix::identity(a.nrows(), a.ncols());
    (1..40).rev().fold(identity.clone(), |tail, k| &identity + &a * tail / Exact::from(f64::from(k)))
}

table! { exponentials:
    |p| Matrix2::from_column_slice(p).exp() => exponential(DMatrix::from_column_slice(2, 2, p)),
        (scaled(4, &[1.0, 0.0, 1e-150]) + at([[0.0, 0.0, 1.0, 0.0], [2.0, 0.0, 1.0, 2.0]])).may_refuse_second();
    |p| DMatrix::from_column_slice(1, 1, p).exp() => p[0].exp(), each_of(&[0.0, 700.0, -1e150, -INFINITY, NAN]).may_refuse_second();
}

/// nalgebra's iterations for a dynamic matrix would not end.
#[test]
fn a_nan_reaches_the_slopes_of_singular_values() {
    let slopes = gradient!(|a: Matrix2<f64>| a.singular_values().x, matrix![1.0, NAN; 2.0, 3.0]);
    assert!(slopes.iter().all(|slope| slope.is_nan()), "{slopes}");
}

/// The logarithm has the slope 1 in each entry at the identity, where the tied vectors are multiplied by `ln 1`.
#[test]
fn a_zero_does_not_hide_tied_vectors_from_a_gradient() {
    #[differentiable]
    fn logarithm(a: Matrix2<f64>) -> f64 {
        let found = a.symmetric_eigen();
        let log = found.eigenvectors
            * Matrix2::from_diagonal(&found.eigenvalues.map(f64::ln))
            * found.eigenvectors.transpose();
        log.m11 + 2.0 * log.m21 + 3.0 * log.m22
    }
    let slopes = gradient!(logarithm, Matrix2::identity());
    assert_eq!([slopes.m11, slopes.m12, slopes.m22], [1.0, 0.0, 3.0]);
    assert!(slopes.m21.is_nan() || slopes.m21 == 2.0, "{slopes}");
}

/// nalgebra's vectors are wrong for only some such matrices, so this takes many. The slope of the greatest value is 1
/// in its own entry.
#[test]
fn singular_values_have_their_slopes_wherever_nalgebra_finds_wrong_vectors() {
    #[differentiable(wrt(a))]
    fn greatest(a: &DMatrix<f64>, wants_vectors: bool) -> f64 {
        a.clone().svd(wants_vectors, wants_vectors).singular_values[0]
    }
    let mut wrong = 0;
    for seed in 0..300 {
        let noise = DMatrix::from_fn(3, 3, |i, j| ((seed * 9 + i * 3 + j).pow(2) as f64).sin() * 6e-15);
        let a = DMatrix::from_diagonal(&dvector![1.5, 3.25, 2.25]) + noise;
        wrong += usize::from((a.clone().svd(true, true).recompose().unwrap() - &a).amax() > 1e-6);
        for wants_vectors in [false, true] {
            let (value, slopes) = value_and_gradient!(greatest, &a, wants_vectors);
            assert_eq!(value, greatest(&a, wants_vectors));
            assert!(
                (&slopes - DMatrix::from_diagonal(&dvector![0.0, 1.0, 0.0])).amax() < 1e-12,
                "{a}{slopes}"
            );
        }
    }
    assert!(wrong > 0, "these matrices no longer reach the correction of the vectors");
}
