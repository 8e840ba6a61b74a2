//! Determinants, inverses, solutions and Cholesky's factor.

use crate::harness::*;
use nalgebra::*;

/// Laplace's expansion, which takes no branch.
fn determinant(a: DMatrix<Exact>) -> Exact {
    let term = |i: usize| {
        let minor = determinant(a.clone().remove_row(i).remove_column(0));
        if i.is_multiple_of(2) { a[(i, 0)] * minor } else { -a[(i, 0)] * minor }
    };
    if a.is_empty() { 1.0.into() } else { (0..a.nrows()).map(term).sum() }
}

fn square(p: &[Exact]) -> DMatrix<Exact> {
    DMatrix::from_column_slice(p.len().isqrt(), p.len().isqrt(), p)
}

fn matrix(size: usize, entry: impl Fn(usize, usize) -> f64) -> Inputs {
    at([DMatrix::from_fn(size, size, entry).as_slice()])
}

/// Each rank, exactly and but for rounding, and zero pivots with nothing to exchange them for.
fn singular(size: usize) -> Inputs {
    let floats = ordinary(2 * size * size);
    let of_rank = |rank: usize, divisor: f64| {
        matrix(size, |i, j| {
            (0..rank).map(|k| floats[k * size + i] / divisor * floats[(size + k) * size + j].powi(2)).sum()
        })
    };
    let shift = matrix(size, |i, j| f64::from(j == i + 1));
    (0..size).fold(shift, |points, rank| points + of_rank(rank, 1.0) + of_rank(rank, 3.0)).against(1.0)
        + matrix(size, |i, j| (i * size + j + 1) as f64).against(1.0)
}

/// Rows of very different sizes, and a diagonal whose product is out of range.
fn graded(size: usize) -> Inputs {
    let (floats, scales) = (ordinary(size * size), [1e-150, 1e150, 1.0, 1e-100]);
    matrix(size, |i, j| floats[j * size + i].powi(3) * scales[i])
        + matrix(size, |i, j| if i == j { [1e-200, 3e-200, 1e200, 2e200][i] } else { 0.0 }).entrywise()
}

fn determinants(size: usize) -> Inputs {
    let extreme = 1e300_f64.powf(1.0 / (size - 1) as f64);
    scaled(size * size, &[1.0, extreme, 1.0 / extreme]) + singular(size) + graded(size)
}

table! { small_determinants:
    |p| DMatrix::from_column_slice(p.len().isqrt(), p.len().isqrt(), p).determinant() => determinant(square(p)),
        empty() + lists(1) + (determinants(2) + lists(4)).entrywise() + determinants(3) + holding(9, &[NAN, INFINITY]);
    |p| DMatrix::from_column_slice(p.len().isqrt(), p.len().isqrt(), p).lu().determinant() => determinant(square(p)),
        empty() + scaled(1, &[1.0, 0.0]) + determinants(2) + determinants(3) + holding(4, &[NAN, INFINITY]).may_refuse();
}

table! { large_determinants:
    |p| Matrix4::from_column_slice(p).determinant() => determinant(square(p)),
        determinants(4) + holding(16, &[INFINITY]).may_refuse();
    |p| Matrix4::from_column_slice(p).cast::<f32>().determinant() => determinant(square(p)), singular(4).single();
    // A cycle of twelve, with its last two links as the inputs.
    |p| DMatrix::from_fn(12, 12, |i, j| if j != (i + 1) % 12 { 0.0 } else if i < 10 { 1.0 } else { p[i - 10] }).determinant()
        => -p[0] * p[1], at([[0.0, 0.0], [1.0, 0.0], [0.5, 3.0]]);
    // The product of the first twenty pivots is out of range.
    |p| DMatrix::from_fn(41, 41, |i, j| if i != j { 0.0 } else { [1e-20, 1e20, p[0]][i / 20] }).determinant() => p[0], at([[1.0], [0.0]]);
}

/// The second derivative in two entries of the diagonal is the product of the other two.
#[test]
fn a_tiny_row_does_not_swamp_the_curvature_of_a_determinant() {
    let a = matrix![0.3e-150, 0.7e-150, 0.0, 0.0; 0.9, 0.1, 0.0, 0.0; 0.0, 0.0, 2.0, 0.0; 0.0, 0.0, 0.0, 3.0];
    let product =
        hvp!(|a: Matrix4<f64>| a.determinant(), a => Matrix4::from_diagonal(&vector![1.0, 1.0, 0.0, 0.0]));
    let expected = Matrix4::from_diagonal(&vector![6.0, 6.0, 0.3, 0.2]);
    assert!((product - expected).amax() < 1e-14, "{product}");
}

/// A matrix of two rows and then a vector. The matrices are not symmetric, and their lower triangles are definite.
pub fn systems() -> Inputs {
    let sized = |k: f64| [2.0 * k, 0.5 * k, -0.75 * k, 1.5 * k, 0.25, -1.25];
    at([1.0, 1e100, 1e-100].map(sized))
        + at([1e150, 1e-150]
            .map(|k| sized(k).map(|x| if x.abs() == 0.25 || x.abs() == 1.25 { x * k } else { x })))
        + at([
            [2.0, 0.0, 0.0, 3.0, 0.0, 0.0],
            [1.0, 1.0, 1.0, 1.0, 1.0, 2.0],
            [0.0; 6],
            [1e50, 1.0, 2.0, 1e-10, 1.0, 1.0],
        ])
        + at([[1.0, 1.0, 1.0, 1.0 + 1e-6, 1.0, 2.0]]).within(1e-8)
}

pub fn with_a_nan() -> Inputs {
    at([[2.0, 0.5, NAN, 1.5, 0.25, 1.0], [2.0, 0.5, 1.0, 1.5, 0.25, NAN]]).may_refuse()
}

table! { solutions:
    |p| {
        let (a, b) = (Matrix2::from_column_slice(p), Vector2::from_column_slice(&p[4..]));
        [a.solve_lower_triangular(&b), a.solve_upper_triangular(&b), a.tr_solve_lower_triangular(&b), a.tr_solve_upper_triangular(&b)]
    }, systems() + with_a_nan();
    |p| {
        let (a, b) = (DMatrix::from_column_slice(2, 2, p), DVector::from_column_slice(&p[4..]));
        let lu = a.clone().lu();
        if lu.is_invertible() { Some([lu.solve(&b), a.qr().solve(&b)]) } else { None }
    } => {
        let (a, b) = (DMatrix::from_column_slice(2, 2, p), DVector::from_column_slice(&p[4..]));
        a.try_inverse().map(|inverse| [&inverse * &b, &inverse * &b])
    }, systems().only(|p| p[0] != 1e50);
    |p| {
        let factor = Matrix2::from_column_slice(p).cholesky();
        factor.map(|factor| factor.solve(&Vector2::from_column_slice(&p[4..])))
    }, systems() + with_a_nan();
    // No unknowns, and no right sides.
    |p| DMatrix::from_column_slice(p.len(), p.len(), p).lu().solve(&DMatrix::from_column_slice(p.len(), 0, p)), empty() + scaled(1, &[1.0]);
}

table! { inverses:
    |p| {
        let a = DMatrix::from_column_slice(2, 2, p);
        a.clone().try_inverse().map(|inverse| [Some(inverse), a.clone().lu().try_inverse(), a.clone().qr().try_inverse()])
    } => DMatrix::from_column_slice(2, 2, p).try_inverse().map(|inverse| vec![inverse; 3]), systems().only(|p| p[0] != 1e50);
    // nalgebra's own inverse is zero at 1e120, where its determinant overflows.
    |p| Matrix3::new(p[0], p[1], p[2], p[2], p[0], p[0], p[1], p[1], p[0]).try_inverse(), scaled(3, &[1.0, 0.0, 1e120, 1e-50]);
    |p| Matrix2::from_column_slice(p).cholesky().map(|factor| factor.inverse()), systems() + with_a_nan();
}

table! { cholesky_factors:
    |p| Cholesky::new(Matrix2::from_column_slice(p)).map(|factor| [factor.l(), factor.unpack()]), systems() + with_a_nan();
    |p| Matrix2::from_column_slice(p).cholesky().map(|factor| factor.determinant()),
        systems() + with_a_nan() + at([[1e-200, 0.0, 0.0, 3e-200], [1.0, 1.0, 1.0, 1.0 + 1e-15]]);
    |p| Matrix2::from_column_slice(p).cholesky().map(|factor| factor.ln_determinant()), systems() + with_a_nan();
}

/// The roots of the unknowns of a diagonal system are `√(a / 4)` and `√(b / 16)`, whichever way it is solved.
#[test]
fn an_infinite_slope_stays_with_its_own_unknown() {
    #[differentiable(wrt(right))]
    fn roots(right: Vector2<f64>, way: usize) -> f64 {
        let a = Matrix2::new(4.0, 0.0, 0.0, 16.0);
        let unknowns = match way {
            0 => a.cholesky().unwrap().solve(&right),
            1 => a.lu().solve(&right).unwrap(),
            2 => a.qr().solve(&right).unwrap(),
            3 => a.solve_lower_triangular(&right).unwrap(),
            _ => a.tr_solve_upper_triangular(&right).unwrap(),
        };
        unknowns.map(f64::sqrt).sum()
    }
    for way in 0..5 {
        assert_eq!(gradient!(roots, vector![1.0, 0.0], way), vector![0.25, INFINITY]);
        assert_eq!(gradient!(roots, vector![0.0, 1.0], way), vector![INFINITY, 0.125]);
    }
}

/// Each function of a diagonal matrix has a diagonal Jacobian, so an infinity in one entry reaches no other.
#[test]
fn an_infinite_derivative_stays_in_its_own_entry() {
    #[differentiable(wrt(a))]
    fn image(a: Matrix2<f64>, way: usize) -> Matrix2<f64> {
        match way {
            0 => a.try_inverse().unwrap(),
            1 => a.cholesky().unwrap().inverse(),
            2 => a.cholesky().unwrap().l(),
            3 => a.lu().solve(&Matrix2::identity()).unwrap(),
            4 => a.exp(),
            _ => DMatrix::from_column_slice(2, 2, a.as_slice())
                .pseudo_inverse(0.0)
                .unwrap()
                .fixed_view::<2, 2>(0, 0)
                .into_owned(),
        }
    }
    let (a, infinite) = (matrix![4.0, 0.0; 0.0, 1.0], matrix![1.0, 0.0; 0.0, INFINITY]);
    for (way, slope) in [-0.0625, -0.0625, 0.25, -0.0625, 4_f64.exp(), -0.0625].into_iter().enumerate() {
        for got in [jvp!(image, a => infinite, way).1, vjp!(image, a, way).1(infinite)] {
            assert!((got.m11 / slope - 1.0).abs() < 1e-13, "{way}: {got}");
            assert_eq!([got.m12, got.m21, got.m22], [0.0, 0.0, slope * INFINITY], "{way}");
        }
    }
}
