//! Making, moving, multiplying and measuring nalgebra's matrices.

use crate::harness::*;
use crate::number::{length, products_out_of_range};
use nalgebra::*;

#[differentiable]
impl<R: Dim, C: Dim, S: Storage<f64, R, C>> Flat for Matrix<f64, R, C, S> {
    fn flat(self) -> Vec<f64> {
        self.iter().copied().collect()
    }
}

impl<R: Dim, C: Dim, S: Storage<Exact, R, C>> Exacts for Matrix<Exact, R, C, S> {
    fn exacts(self) -> Vec<Exact> {
        self.iter().copied().collect()
    }
}

/// What only moves floats has no use for many sizes.
fn moved(count: usize) -> Inputs {
    (scaled(count, &[1.0, 0.0]) + holding(count, &[MARKED_NAN, INFINITY])).entrywise()
}

table! { making:
    |p| {
        let n = p.len() / 2;
        [
            DMatrix::from_row_slice(2, n, p), DMatrix::from_column_slice(n, 2, p), DMatrix::from_vec(n, 2, p.to_vec()),
            DMatrix::from_fn(2, n, |i, j| p[2 * j + i]), DMatrix::from_iterator(2, n, p.iter().copied()),
            DMatrix::from_row_iterator(2, n, p.iter().copied()), DMatrixView::from_slice(p, 2, n).into_owned(),
        ]
    }, moved(4) + empty();
    |p| {
        let v = DVector::from(p.to_vec());
        (
            [DMatrix::repeat(1, 2, p[0]), DMatrix::from_element(0, 2, p[1]), DMatrix::from_diagonal_element(2, 3, p[1])],
            [DMatrix::from_diagonal(&v), DMatrix::from_columns(&[v.clone(), v.clone()]), DMatrix::from_rows(&[v.transpose()])],
            (DVector::zeros(2) + DVectorView::from_slice(p, 2), dvector![p[1], p[0]], dmatrix![p[1], p[0]; p[0], p[0]]),
        )
    }, moved(2);
    |p| {
        let (u, v) = (Vector2::new(p[0], p[1]), Vector3::from([p[0], p[1], p[2]]));
        (
            ([u.push(p[2]), u.to_homogeneous(), v.push(p[0]).xyz()], [v.xy(), v.xz(), v.yz(), v.to_homogeneous().xy()]),
            (v.cross_matrix(), Matrix2::new(p[0], p[1], p[2], p[0]), matrix![p[0], p[1]; p[2], p[2]]),
            (vector![p[1]].to_scalar(), v.z, Matrix2::from([[p[0], p[1]], [p[2], p[0]]]).m12),
        )
    }, moved(3);
}

table! { copying:
    |p| {
        let a = DMatrix::from_column_slice(p.len() / 2, p.len() / 2, p);
        ([a.transpose(), a.adjoint(), a.lower_triangle(), a.upper_triangle(), a.clone_owned()], a.diagonal(), a.symmetric_part())
    }, moved(4) + empty();
    |p| {
        let a = DMatrix::from_column_slice(2, 2, p);
        (
            [a.clone().insert_row(1, p[0]), a.clone().insert_column(2, p[3]), a.clone().remove_row(0), a.clone().remove_column(1)],
            [a.select_rows(&[1, 1]), a.select_columns(&[1, 0]), a.select_rows(&[]), a.reshape_generic(Dyn(1), Dyn(4))],
        )
    }, moved(4);
    |p| DVector::from_column_slice(p).cast::<f32>().cast::<f64>() => p, lists(2).single();
}

table! { viewing:
    |p| {
        let a = DMatrix::from_column_slice(2, 3, p);
        (
            (a.row(1).into_owned(), a.column(2).into_owned(), [a.rows(1, 0).into_owned(), a.columns(1, 1).into_owned()]),
            (a.view((1, 1), (1, 2)).into_owned(), a.fixed_rows::<1>(0).into_owned(), a.fixed_columns::<1>(0).into_owned()),
            a.as_slice()[3],
        )
    }, moved(6);
    |p| {
        let a = Matrix2x3::from_column_slice(p);
        let ends: Vec<_> = a.row_iter().map(|row| row[2]).chain(a.column_iter().map(|column| column.y)).collect();
        (
            (a.fixed_view::<1, 2>(1, 1).into_owned(), a.rows_range(1..).into_owned(), a.columns_range(..1).into_owned()),
            (a.view_range(..1, 1..).iter().copied().collect::<Vec<_>>(), ends),
        )
    }, moved(6);
    |p| {
        let (mut a, v) = (DMatrix::from_element(3, 4, p[0]), Vector3::from_column_slice(p));
        a.set_column(1, &v);
        a.view_mut((0, 1), (2, 3)).set_row(1, &v.transpose());
        a.row_mut(2).fill(p[1]);
        a.column_mut(3).copy_from_slice(p);
        a.rows_mut(1, 2).fill_diagonal(p[2]);
        a.columns_mut(4, 0).fill(p[2]);
        a.fixed_view_mut::<1, 2>(0, 2).copy_from(&v.xy().transpose());
        a.as_mut_slice()[0] = p[1];
        a
    }, moved(3);
    |p| {
        let mut a = Matrix2::from_column_slice(p);
        a.fixed_rows_mut::<1>(0)[1] *= p[0];
        a.fixed_columns_mut::<1>(0)[1] += p[3];
        a.rows_range_mut(1..).apply(|x| *x += p[2]);
        a.columns_range_mut(1..)[0] -= p[1];
        a.view_range_mut(.., ..1).iter_mut().for_each(|x| *x -= p[3]);
        a.row_iter_mut().for_each(|mut row| row[0] += p[0]);
        a.column_iter_mut().for_each(|mut column| column[1] += p[1]);
        a
    }, moved(4);
    |p| {
        let a = DMatrix::from_column_slice(2, p.len() / 2, p);
        let row = a.row(1);
        ([row.map(|x| x * x), row.zip_map(&a.row(0), |x, y| x * y), row.map_with_location(|_, j, x| x * p[j])], p.iter().skip(a.nrows()).copied().collect::<Vec<_>>())
    }, (lists(4) + empty()).entrywise();
    |p| DVector::from_column_slice(p).fold(p[0], |product, x| product * x), scaled(3, &[1.0, 0.0]) + holding(3, &[0.0, INFINITY]);
    |p| {
        let v = DVector::from_column_slice(p);
        let counts = v.len() + v.ncols() + v.shape().0 + usize::from(v.is_empty() || v.is_square());
        [p[v.imax()], p[v.imin()], p[v.iamax()], v.argmax().1, v.argmin().1, p[counts % 3]]
    }, lists(3).only(|p| !p.iter().any(|x| x.is_nan()));
}

table! { arithmetic:
    |p| {
        let (u, v) = (Vector2::from_column_slice(p), DVectorView::from_slice(&p[2..], 2));
        let mut w = -&u;
        w += v;
        w -= &u;
        let total: Vector2<_> = [u, w].into_iter().sum();
        let columns: DVector<_> = [v.into_owned(), -v].into_iter().sum();
        ([u + v, &u - &v, w, total, u.add_scalar(p[3]), u.abs()], columns)
    }, lists(4).entrywise();
    |p| {
        let (u, v) = (Vector2::from_column_slice(p), Vector2::from_column_slice(&p[2..]));
        let mut w = [u; 4];
        w[0] *= p[2];
        w[1].scale_mut(p[3]);
        w[2].component_mul_assign(&v);
        w[3].add_scalar_mut(p[2]);
        ([u * p[2], u.scale(p[3]), u.component_mul(&v)], w)
    }, lists(4).entrywise();
    |p| p[2] * Vector2::from_column_slice(p) => Vector2::from_column_slice(p) * p[2], lists(3).entrywise();
    |p| {
        let (u, v) = (Vector2::from_column_slice(p), Vector2::from_column_slice(&p[2..]));
        let mut w = [u; 3];
        w[0] /= p[2];
        w[1].unscale_mut(p[3]);
        w[2].component_div_assign(&v);
        ([u / p[2], u.unscale(p[3]), u.component_div(&v)], w)
    }, lists(4).entrywise();
    |p| {
        let (mut u, v) = (Vector1::new(p[0]), Vector1::new(p[1]));
        let between = u.lerp(&v, p[2]);
        u.axpy(p[2], &v, p[3]);
        (between, u)
    } => (p[0] * (1.0 - p[2]) + p[1] * p[2], p[2] * p[1] + p[3] * p[0]), lists(4).entrywise();
    // A small tangent meets the constant term of a slope.
    |p| Vector1::new(p[0]).lerp(&Vector1::new(0.0), p[1] * 1e-30) => p[0] * (1.0 - p[1] * 1e-30), scaled(2, &[1.0]).entrywise();
    |p| (Vector1::new(p[0]).sup(&Vector1::new(p[1])), Vector1::new(p[0]).inf(&Vector1::new(p[1])))
        => if p[0].is_nan() || p[1].is_nan() { (p[1], p[1]) } else { (p[0].max(p[1]), p[0].min(p[1])) }, lists(2);
}

table! { products:
    |p| {
        let (u, v) = (Vector3::from_column_slice(p), Vector3::from_column_slice(&p[3..]));
        (u.cross(&v), u.dot(&v), u.xy().perp(&v.xy()))
    }, (lists(6) + parallel(3)).entrywise();
    |p| {
        let a = DMatrix::from_column_slice(2, p.len() / 2, p);
        (&a * a.transpose(), a.row(0).tr_mul(&a.row(1)), a.row(0).kronecker(&a.row(1)))
    }, (lists(4) + empty()).entrywise();
    |p| {
        let mut a = Matrix2::from_column_slice(p);
        a *= a.transpose() * Matrix2::identity();
        a
    }, scaled(4, &[1.0, 0.0, 1e150, 1e-150]);
    // This is large enough for nalgebra's own kernel.
    |p| {
        let a = DMatrix::from_fn(8, 8, |i, j| p[(i * j) % 2]);
        (a.tr_mul(&a) * a.column(1))[7] + (&a * &a)[(1, 2)]
    }, scaled(2, &[1.0, 0.0, 1e100, 1e-100]);
    |p| { let a = Matrix2::from_column_slice(p); [a.pow(0), a.pow(1), a.pow(2)] } => {
        let a = Matrix2::from_column_slice(p);
        [Matrix2::identity(), a, a * a]
    }, lists(4).entrywise();
    |p| Matrix2::from_column_slice(p).pow(5), scaled(4, &[1.0, 0.0, 1e50, 1e-50]) + at([[0.0, 0.0, 1.0, 0.0]]);
}

/// The mean of the entries that tie for the greatest, among those after the last NaN.
fn greatest(entries: impl Iterator<Item = Exact>) -> Exact {
    let entries: Vec<_> = entries.collect();
    let after = entries.rsplit(|x| x.is_nan()).next().unwrap();
    let ties: Vec<_> = after.iter().filter(|x| after.iter().all(|y| *x >= y)).collect();
    ties.iter().copied().sum::<Exact>() / ties.len().max(1) as f64
}

table! { reductions:
    |p| {
        let a = DMatrix::from_column_slice(2, p.len() / 2, p);
        ([a.sum(), a.mean(), a.row(1).sum()], [a.row_sum(), a.row_mean()], [a.row_sum_tr(), a.row_mean_tr(), a.column_sum(), a.column_mean()])
    }, lists(6).entrywise() + empty();
    |p| Matrix2::from_column_slice(p).trace(), lists(4);
    |p| {
        let a = DMatrix::from_column_slice(3, 2, p);
        (a.variance(), a.row_variance(), a.column_variance())
    }, lists(6).only(|p| p.iter().any(|&x| x != p[0]) && !p.contains(&INFINITY)) + scaled(6, &[0.0]) + ties(6).against(1e-30);
    |p| DVector::from_column_slice(p).product(), (lists(4) + empty() + products_out_of_range()).entrywise().may_refuse_second();
    |p| {
        let v = DVector::from_column_slice(p);
        [v.max(), v.min(), v.amax(), v.amin()]
    } => {
        let signed = |sign: f64, of: fn(Exact) -> Exact| sign * greatest(p.iter().map(|&x| sign * of(x)));
        [signed(1.0, |x| x), signed(-1.0, |x| x), signed(1.0, Exact::abs), signed(-1.0, Exact::abs)]
    }, lists(3) + empty() + at([[1.0, NAN, 1.0], [5.0, NAN, 1.0], [-2.0, 2.0, 2.0]]);
}

/// Also the sizes whose squares are out of range.
fn vectors(count: usize) -> Inputs {
    lists(count).only(|p| !p.contains(&INFINITY))
        + scaled(count, &[1e200, 1e-200])
        + holding(count, &[INFINITY]).may_refuse()
}

fn direction(p: &[Exact]) -> Vec<Exact> {
    p.iter().map(|x| x / length(p)).collect()
}

fn angle(p: &[Exact]) -> Exact {
    let (a, b) = p.split_at(p.len() / 2);
    if length(a) == 0.0 || length(b) == 0.0 {
        return 0.0.into();
    }
    let [gap, sum] = [-1.0, 1.0].map(|sign| {
        length(&direction(a).iter().zip(direction(b)).map(|(a, b)| a + sign * b).collect::<Vec<_>>())
    });
    2.0 * gap.atan2(sum)
}

fn lp_norm(p: &[Exact], power: i32) -> Exact {
    let sum: Exact = p.iter().map(|x| x.abs().powi(power)).sum();
    if sum == 0.0 { 0.0.into() } else { sum.powf(1.0 / Exact::from(f64::from(power))) }
}

table! { norms:
    |p| { let v = DVector::from_column_slice(p); [v.norm(), v.magnitude()] } => [length(p); 2], vectors(3) + empty();
    |p| { let v = DVector::from_column_slice(p); [v.norm_squared(), v.magnitude_squared()] }, lists(3) + empty();
    |p| Vector2::from_column_slice(p).metric_distance(&Vector2::from_column_slice(&p[2..]))
        => length(&[p[0] - p[2], p[1] - p[3]]), vectors(4);
    |p| {
        let mut v = DVector::from_column_slice(p);
        let copies = [v.normalize(), v.try_normalize(-1.0).unwrap()];
        v.normalize_mut();
        (copies, v)
    } => [direction(p), direction(p), direction(p)], vectors(3) + empty();
    |p| DVector::from_column_slice(p).normalize_mut() => length(p), vectors(2);
    |p| Vector3::from_column_slice(p).cast::<f32>().norm() => length(p), scaled(3, &[1.0, 0.0, 1e-25, 1e25]).single();
    |p| { let v = DVector::from_column_slice(p); [v.lp_norm(1), v.lp_norm(2), v.lp_norm(3), v.lp_norm(9)] }
        => [1, 2, 3, 9].map(|power| lp_norm(p, power)), vectors(3).may_refuse_second();
    |p| DVector::from_column_slice(p).lp_norm(-2) => lp_norm(p, -2), scaled(3, &[1.0, 1e200, 1e-200]).may_refuse_second();
    |p| Vector3::from_column_slice(p).angle(&Vector3::from_column_slice(&p[3..])) => angle(p), (
        scaled(6, &[1.0, 0.0, 1e150, 1e-150, 1e200, 1e-200, 1e-100])
            + holding(6, &[0.0, NAN])
            + at([[1.0, 0.0, 0.0, 1.0, 1e-20, 0.0], [0.1, 0.7, 0.3, 0.3, 2.1, 0.9 + 1e-12], [1e-150, 0.0, 2e-150, 1e150, 3e150, 0.0]])
    ).may_refuse_second();
    // Parallel vectors are at the tip of a cone, and rounding does not choose a side of it.
    |p| Vector3::from_column_slice(p).angle(&Vector3::from_column_slice(&p[3..])) => angle(p).constant(), parallel(3).may_refuse_second();
}

table! { squares_of_zero_lengths:
    |p| {
        let (u, v) = (Vector2::from_column_slice(p), Vector2::from_column_slice(&p[2..]));
        [u.norm().powi(2), u.norm() * u.magnitude(), (u - v).norm().powi(2), u.metric_distance(&v).powi(2), u.abs().norm_squared()]
    } => {
        let (own, gap) = (p[0] * p[0] + p[1] * p[1], (p[0] - p[2]).powi(2) + (p[1] - p[3]).powi(2));
        [own, own, gap, gap, own]
    }, at([[0.0; 4], [1.0, 2.0, 1.0, 2.0], [0.0, 1.0, 0.0, 0.0]]);
    |p| Vector2::from_column_slice(p).norm().cos() => 1.0 - (p[0] * p[0] + p[1] * p[1]) / 2.0, at([[0.0; 2]]);
    |p| Vector2::from_column_slice(p).amin().powi(2) => p[0] * p[0], at([[0.0, 1.0]]);
}

#[test]
fn every_rule_has_a_row() {
    let tables = [
        include_str!("nalgebra.rs"),
        include_str!("nalgebra_geometry.rs"),
        include_str!("nalgebra_in_place.rs"),
        include_str!("nalgebra_solving.rs"),
        include_str!("nalgebra_spectra.rs"),
    ];
    expect_rows(&["interop/nalgebra"], &tables);
    expect_listed("nalgebra", &tables);
}
