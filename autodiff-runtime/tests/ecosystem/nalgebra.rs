use autodiff_runtime::{check, prelude::*};
use nalgebra::*;

#[differentiable]
fn dynamic(p: &[f64]) -> (DMatrix<f64>, DVector<f64>) {
    (DMatrix::from_row_slice(3, 3, &p[..9]), DVector::from_column_slice(&p[9..]))
}

/// A function of all three parts of the decomposition, in which the signs of the vectors cancel.
#[differentiable]
fn rebuilt(matrix: DMatrix<f64>) -> DMatrix<f64> {
    let parts = matrix.svd(true, true);
    parts.u.unwrap() * DMatrix::from_diagonal(&parts.singular_values.map(f64::sin)) * parts.v_t.unwrap()
}

cases! {
    constructors(p) {
        let (a, v) = dynamic(p);
        let u = Vector3::from([p[0], p[1], p[2]]);
        (
            [DMatrix::from_fn(2, 3, |i, j| p[i] * p[j + 4]), DMatrix::from_element(a.nrows(), 2, p[0]), DMatrix::from_diagonal(&v)],
            [DMatrix::from_vec(2, 3, p[..6].to_vec()), DMatrix::from_diagonal_element(2, 3, p[1]), dmatrix![p[0], 1.0; p[2], p[3]]],
            [DMatrix::from_iterator(3, 4, p.iter().copied()), DMatrix::from_row_iterator(4, 3, p.iter().map(|x| x * x))],
            [DMatrix::from_columns(&[a.column(2), a.column(0)]), DMatrix::from_rows(&[a.row(2), a.row(0)])],
            [DVector::zeros(v.len()) + DMatrix::identity(a.nrows(), 3) * &v, DVector::from(p.to_vec()), dvector![p[0], p[5]]],
            (Matrix2x3::new(p[0], p[1], p[2], p[3], p[4], p[5]), matrix![p[0], p[1]; p[2], p[3]], Matrix3::from_columns(&[u, -u, u * 2.0])),
            (vector![p[3], p[4]].push(p[0]), u.to_homogeneous().xyz(), u.cross_matrix(), u.xz(), Vector2::repeat(p[0])),
        )
    }

    loops_over_indices(p) {
        let (a, mut b) = (dynamic(p).0, DMatrix::<f64>::zeros(3, 2));
        for j in 0..2 {
            for i in 0..3 {
                b[(i, j)] += a[(i, j + 1)] * a[(j, j)] - b[(i, 0)];
            }
        }
        b
    }

    operators(p) {
        let (a, v) = dynamic(p);
        let mut b = a.transpose();
        b += &a;
        b *= p[0];
        b *= &a;
        b /= p[2];
        let columns: DVector<f64> = a.column_iter().map(|column| column * column[0]).sum();
        ([&a * &b, &a + &b, a.clone() - &b, -&a, p[0] * &a, &a / p[0], &v * v.transpose(), a.tr_mul(&b)], [&a * &v, columns], a.row(1) * &b)
    }

    large_products(p) {
        let a = DMatrix::from_fn(9, 8, |i, j| p[(i + 2 * j) % 12] + i as f64);
        (a.tr_mul(&a) * a.rows(1, 8)).diagonal()
    }

    entry_by_entry(p) {
        let (a, v) = dynamic(p);
        let (b, mut u) = (a.transpose(), v.clone());
        u.axpy(p[0], &a.column(1), p[1]);
        u.component_mul_assign(&v);
        u.scale_mut(p[2]);
        u.add_scalar_mut(p[3]);
        let length = u.normalize_mut();
        (
            [a.scale(p[9]), a.unscale(p[9]), a.add_scalar(p[9]), a.component_mul(&b), a.component_div(&b), a.abs()],
            [a.map(f64::sin), a.zip_map(&b, |x, y| x * y), a.map_with_location(|i, j, x| x * p[i + j])],
            [a.lower_triangle(), a.upper_triangle(), a.symmetric_part(), a.adjoint(), a.kronecker(&b.view((0, 0), (2, 1)))],
            (v.lerp(&u, p[0]), length, v.sup(&u), v.inf(&u), v.argmax(), v.argmin()),
        )
    }

    reductions(p) {
        let (a, v) = dynamic(p);
        let u = a.column(0);
        (
            [a.sum(), a.mean(), a.variance(), a.trace(), a.max(), a.min(), a.amax(), a.amin(), a.fold(1.0, |x, y| x * y)],
            [a.norm(), a.norm_squared(), a.magnitude(), u.metric_distance(&v), u.dot(&v)],
            [a.row_sum(), a.row_mean(), a.row_variance()],
            [a.row_sum_tr(), a.row_mean_tr(), a.column_sum(), a.column_mean(), a.column_variance()],
            ([v.normalize(), v.try_normalize(0.0).unwrap(), u.cross(&v)], a.fixed_view::<2, 1>(0, 1).perp(&v.fixed_rows::<2>(1))),
        )
    }

    views_and_writes(p) {
        let (a, v) = dynamic(p);
        let mut b = DMatrix::zeros(4, 4);
        b.view_mut((1, 0), (3, 3)).copy_from(&a);
        b.set_row(0, &b.row(2).into_owned());
        b.fill_diagonal(p[9]);
        b[(1, 2)] *= v[1];
        b.row_mut(3).fill(p[10]);
        b.column_mut(2).copy_from_slice(&p[..4]);
        b.as_mut_slice()[13] = a.as_slice()[4];
        b.iter_mut().zip(p).for_each(|(x, y)| *x += y);
        b.apply(|x| *x = x.sin());
        for mut row in b.row_iter_mut() {
            row *= p[11];
        }
        let mut small = Matrix3::zeros();
        small.set_column(1, &v);
        small.m23 = small.column(1).z;
        small.fixed_columns_mut::<1>(0).y = a[4];
        let total: f64 = (&a).into_iter().zip(a.view_range(1.., ..2).iter()).map(|(x, y)| x * y).sum();
        (b, small, total, a.rows_range(1..).clone_owned())
    }

    other_shapes(p) {
        let (a, v) = (DMatrixView::from_slice(p, 3, 3).into_owned(), DVectorView::from_slice(&p[9..], 3));
        (
            [a.clone().insert_row(1, p[9]), a.clone().insert_column(3, p[9]), a.clone().remove_row(1), a.clone().remove_column(0)],
            [a.select_rows(&[2, 0, 2]), a.select_columns(&[1]), a.pow(5), a.clone().reshape_generic(Dyn(1), Dyn(9))],
            (v.transpose() * a * v).to_scalar(),
        )
    }

    solving(p) {
        let (a, v) = dynamic(p);
        let lu = a.clone().lu();
        (
            [a.solve_lower_triangular(&v), a.solve_upper_triangular(&v), a.tr_solve_lower_triangular(&v), a.tr_solve_upper_triangular(&v)],
            [lu.solve(&v), a.clone().qr().solve(&v)],
            [a.clone().try_inverse(), lu.try_inverse(), lu.solve(&a.transpose())],
            [a.determinant(), lu.determinant(), Matrix3::from_column_slice(p).determinant()],
        )
    }

    // The matrices are not symmetric, so that the rules must read the triangle that nalgebra reads.
    decompositions(p) {
        let (a, v) = dynamic(p);
        let cholesky = (&a + DMatrix::identity(3, 3) * 6.0).cholesky().unwrap();
        (
            (cholesky.solve(&v), cholesky.inverse(), cholesky.determinant(), cholesky.ln_determinant(), cholesky.l()),
            Cholesky::new(Matrix2::new(p[2], p[0], p[4], p[5])).unwrap().unpack(),
        )
    }

    // Dynamic matrices and their views have lanes, which a step may read and overwrite at once.
    in_place(p) {
        let (a, v) = dynamic(p);
        let (mut b, mut u) = (a.transpose(), v.clone());
        b.view_mut((1, 0), (2, 3)).gemm(2.0, &a.rows(0, 2), &a, 0.5);
        b.quadform_tr(p[0], &a.columns(0, 2), &a.view((1, 1), (2, 2)), 1.0);
        b.syger(-0.5, &v, &a.column(1), p[1]);
        b.swap_rows(0, 2);
        b.fill_upper_triangle_with_lower_triangle();
        a.solve_lower_triangular_mut(&mut u);
        let cholesky = (&a + DMatrix::identity(3, 3) * 6.0).cholesky().unwrap();
        cholesky.solve_mut(&mut b.columns_mut(1, 2));
        let mut inverse = a.clone();
        assert!(inverse.try_inverse_mut());
        (b, u, inverse, cholesky.l_dirty().clone())
    }

    [first_order] factors(p) {
        let (a, v) = dynamic(p);
        let tall = Matrix3x2::from_column_slice(p);
        let rank_one = (a.column(0) * v.transpose()).svd(true, true);
        (a.clone().qr().unpack(), tall.qr().r(), tall.lu().l(), a.lu().u(), rank_one.solve(&dvector![p[3], p[4], p[5]], 1e-9).unwrap())
    }

    [first_order] spectra_and_other_norms(p) {
        let (a, v) = dynamic(p);
        let eigen = a.clone().symmetric_eigen();
        (
            &eigen.eigenvectors * DMatrix::from_diagonal(&eigen.eigenvalues.map(f64::exp)) * eigen.eigenvectors.transpose(),
            (a.symmetric_eigenvalues().map(f64::sin).sum(), a.rows(0, 2).singular_values()),
            [rebuilt(a.clone()), rebuilt(a.rows(0, 2).into_owned()), rebuilt(a.columns(0, 2).into_owned())],
            [a.exp(), a.rows(0, 2).pseudo_inverse(1e-9).unwrap(), a.columns(1, 2).pseudo_inverse(1e-9).unwrap()],
            [a.product(), a.lp_norm(3), a.column(0).angle(&v)],
        )
    }

    [first_order] single_precision(p) {
        let a = Matrix2::from_fn(|i, j| p[2 * i + j] as f32);
        ((a * a.transpose()).cholesky().unwrap().solve(&a.column(1)).normalize(), a.cast::<f64>())
    }
}

/// Two steps of a Kalman filter, and then some of everything else.
#[differentiable]
fn static_program(f: &Matrix3<f64>, h: Matrix2x3<f64>) -> f64 {
    let (mut x, mut p, mut total) = (vector![1.0, 0.0, -1.0], Matrix3::identity(), 0.0);
    for _ in 0..2 {
        p = f * p * f.transpose() + Matrix3::identity() * 0.5;
        let (s, innovation) = (h * p * h.transpose(), vector![0.5, 0.25] - h * x);
        let factor = s.cholesky().unwrap();
        x += factor.solve(&(h * p)).transpose() * innovation;
        p.quadform(-0.5, &s.try_inverse().unwrap(), &(h * p), 1.0);
        total +=
            innovation.dot(&factor.solve(&innovation)) + factor.ln_determinant() + factor.determinant().ln();
    }
    total + x.map(f64::sin).normalize().cross(&p.row_sum_tr()).norm() + p.lu().solve(&x).unwrap().max()
}

#[path = "../robustness/heap.rs"]
mod heap;

#[test]
fn static_matrices_allocate_nothing() {
    let (f, h) =
        (Matrix3::from_column_slice(&crate::POINT) / 4.0, Matrix2x3::from_column_slice(&crate::POINT[6..]));
    check::derivatives!(static_program, &f, h).unwrap();
    let run = || _ = (gradient!(static_program, &f, h), jvp!(static_program, &f => f, h));
    // The arena settles on one block.
    (0..3).for_each(|_| run());
    assert_eq!(heap::allocations(run), 0);
}

#[derive(Clone, Differentiable)]
struct Model {
    weights: DMatrix<f64>,
    offset: Vector2<f64>,
}

#[test]
fn arguments() {
    let model =
        Model { weights: DMatrix::from_row_slice(2, 3, &crate::POINT[..6]), offset: vector![1.0, 2.0] };
    check::derivatives!(|model: &Model| model.clone().weights.tr_mul(&model.offset), &model).unwrap();

    let gradient = gradient!(|view: DMatrixView<f64>| view[(0, 1)], model.weights.view((1, 1), (1, 2)));
    assert_eq!(gradient, dmatrix![0.0, 1.0]);
    assert_eq!(dmatrix![1.0, 2.0; 3.0, 4.0].to_flat(), [1.0, 3.0, 2.0, 4.0]);
}

#[test]
fn a_singular_matrix_has_the_gradient_of_its_determinant() {
    let gradient = gradient!(|a: Matrix2<f64>| a.determinant(), matrix![1.0, 2.0; 2.0, 4.0]);
    assert!((gradient - matrix![4.0, -2.0; -2.0, 1.0]).amax() < 1e-14, "{gradient}");
}

#[test]
fn the_rows_outside_the_range_of_a_tall_matrix_have_nans() {
    #[differentiable]
    fn residual(a: Vector2<f64>) -> f64 {
        let mut b = vector![1.0, 2.0];
        a.qr().q_tr_mul(&mut b);
        b.y
    }
    assert!(gradient!(residual, vector![3.0, 4.0]).x.is_nan());
}

#[test]
fn the_norm_has_no_slope_at_zero() {
    assert_eq!(gradient!(|v: Vector2<f64>| v.norm(), Vector2::zeros()), Vector2::zeros());
}

#[test]
#[should_panic(expected = "an eigenvalue or a singular value has no second derivative")]
fn a_missing_second_derivative_is_named() {
    hessian!(|a: Matrix2<f64>| a.symmetric_eigenvalues().x, matrix![1.0, 0.5; 0.5, 3.0]);
}
