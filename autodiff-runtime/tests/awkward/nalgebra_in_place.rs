//! The methods that write their results in place, and the factors of `lu` and `qr`.

use crate::harness::*;
use crate::nalgebra_solving::{systems, with_a_nan};
use nalgebra::*;

/// The two scalars of an update, and then `count` entries. A `beta` of zero still has its slope.
fn updates(count: usize) -> Inputs {
    let entries = scaled(count, &[1.0, 0.0, 1e70, 1e-70]);
    at([[0.75, -1.5]]).by(entries)
        + at([[0.75, -1.5]]).by(holding(count, &[INFINITY])).may_refuse()
        + at([[0.0, 0.0], [1.0, 0.0]]).by(scaled(count, &[1.0]))
}

table! { products:
    |p| {
        let (a, x) = (Matrix2::from_column_slice(&p[2..]), Vector2::new(p[6], p[7]));
        let (mut u, mut v, mut w) = (x, x, x);
        u.gemv(p[0], &a, &x, p[1]);
        v.gemv_tr(p[0], &a, &x, p[1]);
        w.sygemv(p[0], &a, &x, p[1]);
        [u, v, w]
    } => {
        let (a, x) = (Matrix2::from_column_slice(&p[2..]), Vector2::new(p[6], p[7]));
        [a, a.transpose(), Matrix2::new(p[2], p[3], p[3], p[5])].map(|a| a * x * p[0] + x * p[1])
    }, updates(6);
    |p| {
        let (a, x) = (Matrix2::from_column_slice(&p[2..]), Vector2::new(p[6], p[7]));
        let (b, y) = (Matrix2::from_row_slice(&p[4..]), Vector2::new(p[2], p[5]));
        let mut c = [a; 7];
        c[0].gemm(p[0], &a, &b, p[1]);
        c[1].gemm_tr(p[0], &a, &b, p[1]);
        c[2].ger(p[0], &x, &y, p[1]);
        c[3].cmpy(p[0], &a, &b, p[1]);
        c[4].syger(p[0], &x, &y, p[1]);
        a.mul_to(&b, &mut c[5]);
        a.tr_mul_to(&b, &mut c[6]);
        c
    } => {
        let (a, x) = (Matrix2::from_column_slice(&p[2..]), Vector2::new(p[6], p[7]));
        let (b, y) = (Matrix2::from_row_slice(&p[4..]), Vector2::new(p[2], p[5]));
        let updated = [a * b, a.tr_mul(&b), x * y.transpose(), a.component_mul(&b)].map(|x| x * p[0] + a * p[1]);
        let mut lower = updated[2];
        lower.m12 = a.m12;
        (updated, [lower, a * b, a.tr_mul(&b)])
    }, updates(6);
    |p| {
        let (mid, x) = (Matrix2::from_column_slice(&p[2..]), Vector2::new(p[6], p[7]));
        let (mut c, mut short, mut long) = ([Matrix1::new(p[2]); 4], Vector1::new(p[3]), x);
        c[0].quadform(p[0], &mid, &x, p[1]);
        c[1].quadform_tr(p[0], &x.transpose(), &mid, p[1]);
        c[2].quadform_with_workspace(&mut long, p[0], &mid, &x, p[1]);
        c[3].quadform_tr_with_workspace(&mut short, p[0], &x.transpose(), &mid, p[1]);
        (c, long, short)
    } => {
        let (mid, x) = (Matrix2::from_column_slice(&p[2..]), Vector2::new(p[6], p[7]));
        ([x.dot(&(mid * x)) * p[0] + p[2] * p[1]; 4], mid * x, x.dot(&mid.column(1)))
    }, updates(6);
}

// Gradients of small static matrices have steps of their own. Their operands may be transposed, mixed or repeated.
table! { static_operators:
    |p| {
        let (a, x) = (Matrix2::from_column_slice(p), Vector2::new(p[4], p[5]));
        let mut b = a.lower_triangle();
        b *= a.transpose();
        b -= a;
        let mut column = b.column_mut(1);
        column += x;
        ([b, a * a - a, a * p[4], x * x.transpose()], a * x + x, x.dot(&a.column(1)))
    }, operands(&[4, 2]);
}

table! { rearranging:
    |p| {
        let a = Matrix2::from_column_slice(p);
        let mut c = [a; 15];
        c[0].fill_row(1, p[4]);
        c[1].fill_column(1, p[4]);
        c[2].fill_lower_triangle(p[4], 1);
        c[3].fill_upper_triangle(p[4], 0);
        c[4].fill_with_identity();
        c[5].set_diagonal(&a.column(1));
        c[6].swap((0, 0), (0, 1));
        c[7].swap_rows(0, 1);
        c[8].swap_columns(1, 0);
        c[9].transpose_mut();
        c[10].tr_copy_from(&a);
        a.transpose_to(&mut c[11]);
        c[12].fill_lower_triangle_with_upper_triangle();
        c[13].fill_upper_triangle_with_lower_triangle();
        c[14].zip_apply(&a.transpose(), |x, y| *x = y);
        (c, a.map_diagonal(|x| x))
    }, (scaled(5, &[1.0, 0.0]) + holding(5, &[MARKED_NAN, INFINITY])).entrywise();
    |p| {
        let order = Matrix3::new(p[0], p[1], p[1], p[2], p[0], p[1], p[1], p[2], p[0]).lu();
        let mut c = [Matrix3::from_column_slice(p); 4];
        order.p().permute_rows(&mut c[0]);
        order.p().inv_permute_rows(&mut c[1]);
        order.p().permute_columns(&mut c[2]);
        order.p().inv_permute_columns(&mut c[3]);
        c[3].neg_mut();
        c
    }, scaled(9, &[1.0, 0.0]) + at([[1.0, 2.0, 9.0, 4.0, 5.0, 6.0, 7.0, 8.0, 3.0]]);
}

/// Where the systems are singular, what is left of a failed solution has NaNs.
fn solvable() -> Inputs {
    (systems() + with_a_nan()).only(|p| p[0] != 0.0) + at([[0.0; 6]]).may_refuse()
}

table! { solutions:
    |p| {
        let (a, b) = (Matrix2::from_column_slice(p), Vector2::new(p[4], p[5]));
        let mut x = [b; 4];
        a.solve_lower_triangular_mut(&mut x[0]);
        a.solve_upper_triangular_mut(&mut x[1]);
        a.tr_solve_lower_triangular_mut(&mut x[2]);
        a.tr_solve_upper_triangular_mut(&mut x[3]);
        x
    }, solvable();
    |p| {
        let (a, b) = (Matrix2::from_column_slice(p), Vector2::new(p[4], p[5]));
        let mut x = a.solve_lower_triangular_unchecked(&b);
        a.tr_solve_upper_triangular_unchecked_mut(&mut x);
        x
    }, solvable().only(|p| p[0] == 2.0);
    |p| Matrix2::from_column_slice(p).cholesky().map(|factor| {
        let mut x = Vector2::new(p[4], p[5]);
        factor.solve_mut(&mut x);
        (x, *factor.l_dirty())
    }), solvable();
    |p| Matrix2::from_column_slice(p).cholesky().map(|mut factor| {
        factor.rank_one_update(&Vector2::new(p[4], p[5]), p[4]);
        factor.l()
    }) => {
        let x = Vector2::new(p[4], p[5]);
        (Matrix2::from_column_slice(p) + x * x.transpose() * p[4]).cholesky().map(|factor| factor.l())
    }, systems().only(|p| p[0] == 2.0);
    |p| {
        let (mut a, mut x) = (Matrix2::from_column_slice(p), [Vector2::new(p[4], p[5]); 2]);
        let is_solved = a.lu().solve_mut(&mut x[0]) && a.qr().solve_mut(&mut x[1]) && a.try_inverse_mut();
        if is_solved { Some((x, a)) } else { None }
    } => Matrix2::from_column_slice(p).try_inverse().map(|a| ([a * Vector2::new(p[4], p[5]); 2], a)),
        systems().only(|p| p[0] != 1e50);
}

/// Gram and Schmidt's factors, which are the only ones whose pivots are positive.
fn orthogonalised(a: DMatrix<Exact>) -> (DMatrix<Exact>, DMatrix<Exact>) {
    let mut q = a.columns(0, a.nrows().min(a.ncols())).into_owned();
    for j in 0..q.ncols() {
        let rest = q.column(j) - q.columns(0, j) * q.columns(0, j).tr_mul(&q.column(j));
        q.set_column(j, &(&rest / rest.dot(&rest).sqrt()));
    }
    let r = q.tr_mul(&a).upper_triangle();
    (q, r)
}

/// The number of rows is the first float, and the entries follow.
fn of_each_shape() -> Inputs {
    let entries = scaled(6, &[1.0, 1e100, 1e-100]) + at([[2.0, 0.0, 0.0, 3.0, 1.0, 0.0]]);
    // Its second column is a multiple of its first, but for rounding.
    let deficient = at([[3.0, 0.1, 0.7, -0.3, 0.1 * 3.0, 0.7 * 3.0, -0.3 * 3.0]]).may_refuse();
    (each_of(&[2.0, 3.0]).by(entries) + at([[2.0, 0.5, 1.5, -0.75, 2.0]]) + deficient).may_refuse_second()
}

table! { factors:
    |p| {
        let rows = if p[0] > 2.5 { 3 } else { 2 };
        let lu = LU::new(DMatrix::from_column_slice(rows, (p.len() - 1) / rows, &p[1..]));
        let (factors, (_, l, u)) = ([lu.l(), lu.u()], lu.unpack());
        (factors, l, u)
    }, of_each_shape() + at([[2.0, 1.0, 2.0, 2.0, 4.0]]).may_refuse_second();
    |p| {
        let rows = if p[0] > 2.5 { 3 } else { 2 };
        let a = DMatrix::from_column_slice(rows, (p.len() - 1) / rows, &p[1..]);
        let qr = QR::new(a.clone());
        let mut b = DMatrix::from_column_slice(rows, 1, &p[1..=rows]).map(|x| x + p[2]);
        qr.q_tr_mul(&mut b);
        ([qr.q(), qr.r(), a.qr().unpack_r(), b.rows(0, 2).into_owned()], qr.unpack())
    } => {
        let rows = if p[0] > 2.5 { 3 } else { 2 };
        let (q, r) = orthogonalised(DMatrix::from_column_slice(rows, (p.len() - 1) / rows, &p[1..]));
        let b = q.tr_mul(&DMatrix::from_column_slice(rows, 1, &p[1..=rows]).map(|x| x + p[2]));
        [q.clone(), r.clone(), r.clone(), b, q, r]
    }, of_each_shape();
    // The normal equations have the same solution.
    |p| {
        let svd = SVD::new(DMatrix::from_column_slice(3, 2, &p[..6]), true, true);
        svd.solve(&DVector::from_column_slice(&p[6..]), 0.0).unwrap()
    } => {
        let a = Matrix3x2::from_column_slice(p);
        a.tr_mul(&a).try_inverse().unwrap() * a.tr_mul(&Vector3::from_column_slice(&p[6..]))
    }, scaled(9, &[1.0, 1e100, 1e-100]).may_refuse_second() + at([[1.0, 0.0, 0.0, 0.0, 1.0, 0.0, 1.0, 2.0, 3.0]]).may_refuse();
}
