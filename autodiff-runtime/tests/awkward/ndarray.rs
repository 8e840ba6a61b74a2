//! ndarray's arrays, in every layout.

use crate::harness::*;
use crate::number::{centred, length, products_out_of_range, squares};
use ndarray::linalg::{general_mat_mul, general_mat_vec_mul};
use ndarray::prelude::*;
use ndarray::{Data, Zip, concatenate, stack};

#[differentiable]
impl<D: Dimension + 'static> Flat for Array<f64, D> {
    fn flat(self) -> Vec<f64> {
        self.iter().copied().collect()
    }
}

#[differentiable]
impl<D: Dimension + 'static> Flat for ArrayView<'_, f64, D> {
    fn flat(self) -> Vec<f64> {
        self.iter().copied().collect()
    }
}

impl<S: Data<Elem = Exact>, D: Dimension> Exacts for ArrayBase<S, D> {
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
        (
            [Array::from_shape_vec((2, n).f(), p.to_vec()).unwrap(), Array::from_shape_fn((2, n).f(), |(i, j)| p[i * n + j])],
            [Array1::from_vec(p.to_vec()), Array::from(p.to_vec()), p.iter().copied().collect(), arr1(p)],
            (aview1(p), ArrayView::from_shape((n, 2).strides((1, n)), p).unwrap(), Array2::from_diag(&ArrayView1::from(&p[..n]))),
        )
    }, moved(4) + empty();
    |p| (
        [Array::from_elem((1, 2), p[0]), Array::from_shape_simple_fn((2, 1), || p[1]), Array::from_elem((0, 2), p[0])],
        [array![[p[0], p[1]], [p[1], p[1]]], arr2(&[[p[1]], [p[0]]])],
    ), moved(2);
    |p| Array2::<f64>::zeros((2, 2)) + Array2::<f64>::ones((2, 2)) * p[0] + Array2::<f64>::eye(2) * p[1]
        => [p[0] + p[1], p[0], p[0], p[0] + p[1]], scaled(2, &[1.0, 0.0, 1e150]);
    |p| [Array1::linspace(p[0], p[1], 0), Array1::linspace(p[0], p[1], 1), Array1::linspace(p[0], p[1], 3)]
        => [p[0], p[0], p[0].midpoint(p[1]), p[1]], lists(2);
}

table! { viewing:
    |p| {
        let a = ArrayView::from_shape((2, 3), p).unwrap();
        let (head, tail) = a.split_at(Axis(1), 3);
        (
            [a.slice(s![..;-1, ..;2]).to_owned(), a.slice_axis(Axis(1), (1..1).into()).to_owned(), head.t().to_owned(), tail.view().to_owned()],
            [a.row(1).to_owned(), a.column(2).to_owned(), a.diag().to_owned(), a.index_axis(Axis(1), 0).to_owned()],
            (a.column(1).broadcast((2, 2)).unwrap().to_owned(), [a[[1, 2]], *a.get((0, 1)).unwrap(), *a.first().unwrap(), *a.last().unwrap()]),
        )
    }, moved(6);
    |p| {
        let a = ArrayView::from_shape((2, 2), p).unwrap();
        (
            [a.reversed_axes(), a.permuted_axes([1, 0]), a.slice_move(s![1.., ..;-1]), a.into_dyn().into_dimensionality().unwrap()],
            [a.into_diag(), a.index_axis_move(Axis(1), 1), a.into_shape_with_order(4).unwrap()],
            (a.insert_axis(Axis(1)).remove_axis(Axis(1)), [a.as_slice().unwrap()[1], a.t().as_slice_memory_order().unwrap()[1]]),
        )
    }, moved(4);
    |p| {
        let a = ArrayView::from_shape((2, 2), p).unwrap().reversed_axes();
        let mut ends: Vec<_> = a.rows().into_iter().chain(a.columns()).chain(a.lanes(Axis(0))).map(|lane| lane[1]).collect();
        ends.extend(a.outer_iter().chain(a.axis_iter(Axis(1))).map(|lane| lane[0]));
        ends.extend(a.axis_chunks_iter(Axis(1), 1).map(|chunk| chunk[[1, 0]]));
        ends.extend(a.windows((1, 2)).into_iter().map(|window| window[[0, 1]]));
        ends.extend(a.indexed_iter().map(|(_, x)| *x));
        let counts = a.len() + a.len_of(Axis(0)) + a.ndim() + a.dim().0 + a.raw_dim()[1] + a.shape()[0] + a.nrows() + a.ncols();
        (ends, p[(counts + usize::from(a.is_empty() || a.is_standard_layout() || a.is_square())) % 4])
    }, moved(4);
    |p| {
        let (mut a, v) = (Array2::from_elem((3, 3).f(), p[0]), aview1(p));
        a.slice_mut(s![..;-2, ..]).assign(&v);
        a.diag_mut().fill(p[1]);
        a.row_mut(1)[0] = p[2];
        a.column_mut(2)[1] = p[1];
        a.index_axis_mut(Axis(0), 2)[1] = p[0];
        a.view_mut()[[2, 2]] = p[0];
        a.slice_axis_mut(Axis(0), (1..1).into()).fill(p[2]);
        *a.get_mut((0, 0)).unwrap() = p[2];
        a
    }, moved(3);
    |p| {
        let mut a = Array::from_shape_vec((2, 2), p.to_vec()).unwrap();
        a.as_slice_mut().unwrap()[1] *= p[0];
        a.iter_mut().for_each(|x| *x += p[1]);
        a.indexed_iter_mut().for_each(|((i, _), x)| *x += p[i]);
        a.rows_mut().into_iter().for_each(|mut lane| lane[0] += p[2]);
        a.columns_mut().into_iter().for_each(|mut lane| lane[0] += p[3]);
        a.lanes_mut(Axis(0)).into_iter().for_each(|mut lane| lane[1] += p[2]);
        a.outer_iter_mut().for_each(|mut lane| lane[1] += p[0]);
        a.axis_iter_mut(Axis(1)).for_each(|mut lane| lane[1] += p[3]);
        a
    }, moved(4);
}

table! { copying:
    |p| {
        let a = ArrayView::from_shape((2, p.len() / 2), p).unwrap();
        let (turned, row) = (a.slice(s![..;-1, ..]), a.row(1));
        (
            [turned.flatten().into_owned(), a.t().flatten().to_owned(), row.broadcast((2, row.len())).unwrap().flatten().into_owned()],
            [turned.to_shape((a.ncols(), 2)).unwrap().into_owned(), a.t().as_standard_layout().into_owned(), a.select(Axis(0), &[1, 1])],
            (row.to_vec(), turned.into_owned().into_iter().collect::<Vec<_>>(), a.t().to_owned().into_raw_vec_and_offset().0),
        )
    }, moved(4) + empty();
    |p| {
        let a = ArrayView::from_shape((2, p.len() / 2), p).unwrap();
        (
            concatenate(Axis(1), &[a.slice(s![.., ..0]), a.slice(s![..;-1, ..])]).unwrap(),
            stack(Axis(1), &[a.row(1), a.row(0)]).unwrap(),
        )
    }, moved(4) + empty();
}

/// The sum of a reshaped view has the plain call's bits only if it is taken in the same order.
#[test]
fn a_reshaped_view_is_summed_in_the_same_order() {
    #[differentiable]
    fn sums(p: &[f64]) -> Vec<f64> {
        let cube = ArrayView::from_shape((4, 6, 20), p).unwrap();
        let wide = cube.slice(s![..1, ..1, ..;2]);
        let mut sums = Vec::new();
        for view in [
            cube.view(),
            cube.slice(s![.., .., ..;2]),
            cube.slice(s![.., .., ..;-2]),
            cube.slice(s![..;-1, ..;-1, ..;-1]),
            cube.slice(s![.., .., ..18]),
            cube.slice(s![..;2, .., ..]),
            cube.slice(s![.., .., 3..4]),
            cube.slice(s![.., .., ..;2]).reversed_axes(),
            wide.broadcast((4, 6, 10)).unwrap(),
        ] {
            let (flat, shape) = (view.flatten(), (view.len() / view.len_of(Axis(2)), view.len_of(Axis(2))));
            let matrix = view.to_shape(shape).unwrap();
            sums.extend([
                flat.sum(),
                flat.dot(&flat),
                flat.var(0.0),
                matrix.sum(),
                matrix.t().sum(),
                matrix.std(1.0),
            ]);
            sums.extend([matrix.sum_axis(Axis(0)).sum(), matrix.sum_axis(Axis(1)).sum()]);
            sums.extend([
                (view.flatten() * 0.3).sum(),
                (-view.flatten()).sum(),
                flat.into_owned().sum(),
                matrix.into_owned().sum(),
            ]);
        }
        sums
    }
    for seed in 1..6 {
        let p: Vec<_> = (0..480).map(|i| f64::from(seed * i * i).sin()).collect();
        assert_eq!(vjp!(sums, &p).0, sums(&p));
        assert_eq!(jvp!(sums, &p => p.clone()).0, sums(&p));
    }
}

table! { writing_to_a_reshaped_view:
    |p| {
        let view = aview1(p).slice_move(s![..;-2]);
        let mut flat = view.flatten();
        flat[0] *= p[0];
        flat *= &view;
        (flat.into_owned(), view)
    }, moved(4);
}

table! { arithmetic:
    |p| {
        let (row, column) = (aview1(p).slice_move(s![..;-2]), aview1(p).slice_move(s![..;2]).insert_axis(Axis(1)));
        let mut sum = &row + &column;
        sum -= &row;
        sum *= &column;
        [sum, &row - &column, &column * &row, -(&*column * &*row), row.to_owned() + column.to_owned()]
    }, lists(4).only(|p| p[0].abs() < 1e100).entrywise().against(1e-300) + empty();
    |p| { let v = aview1(&p[..2]); [&v / &aview1(&p[2..]), &v / p[2], p[2] / &v, p[3] - v.to_owned(), &v * p[3]] }
        => [[p[0] / p[2], p[1] / p[3]], [p[0] / p[2], p[1] / p[2]], [p[2] / p[0], p[2] / p[1]], [p[3] - p[0], p[3] - p[1]], [p[0] * p[3], p[1] * p[3]]],
        lists(4).entrywise();
    |p| &aview1(&p[..1]) % p[1] => p[0] % p[1], scaled(2, &[1.0, 1e150, 1e-150]) + at([[0.0, 2.0], [4.0, 2.0], [7.5, -2.0]]);
    |p| { let mut a = array![[p[0]], [p[1]]]; a.scaled_add(p[2], &aview1(&p[3..])); a }, lists(4).entrywise();
    |p| { let a = ArrayView::from_shape((3, 2).f(), p).unwrap(); [a.diff(0, Axis(0)), a.diff(1, Axis(1)), a.diff(2, Axis(0))] }
        => (
            [p[0], p[3], p[1], p[4], p[2], p[5]],
            [p[3] - p[0], p[4] - p[1], p[5] - p[2]],
            [p[2] - 2.0 * p[1] + p[0], p[5] - 2.0 * p[4] + p[3]],
        ), lists(6);
    |p| {
        let a = ArrayView::from_shape((2, p.len() / 2), p).unwrap();
        let row = a.row(0);
        (row.dot(&a.row(1)), [a.dot(&row), row.dot(&a.t())], row.broadcast((2, row.len())).unwrap().dot(&a.slice(s![..;-1, ..]).t()))
    }, (lists(4) + empty()).entrywise();
    // This is large enough for ndarray's own kernel.
    |p| { let a = Array2::from_shape_fn((8, 8), |(i, j)| p[(i * j) % 2]); a.t().dot(&a)[[1, 2]] }, scaled(2, &[1.0, 0.0, 1e150, 1e-150]);
}

/// Each function of an array of one float has that of the float for its oracle.
macro_rules! elementary {
    ($name:ident: $($($function:ident($($operand:expr),*))*, $count:literal;)*) => {
        table! { $name: $(
            |p| { let x = aview1(&p[..1]); [$(x.$function($(p[$operand]),*)),*] } => [$(p[0].$function($(p[$operand]),*)),*], reals($count);
        )* }
    };
}

elementary! { elementary_functions:
    abs() ceil() floor() fract() round() signum() trunc() to_degrees() to_radians(), 1;
    recip() sqrt() cbrt() exp() exp2() exp_m1() ln() ln_1p() log2() log10(), 1;
    sin() cos() tan() asin() acos() atan() sinh() cosh() tanh() asinh() acosh() atanh(), 1;
    hypot(1), 2;
    powf(1), 2;
    log(1), 2;
    clamp(1, 2), 3;
}

table! { powers:
    |p| { let x = aview1(p); [x.pow2(), x.powi(0), x.powi(3), x.powi(-2)] } => [2, 0, 3, -2].map(|n| p[0].powi(n)), reals(1);
    |p| { let x = aview1(p); if x.is_any_nan() || x.is_any_infinite() { p[1] } else { p[0] } }
        => p[usize::from(p.iter().any(|x| !x.to_f64().is_finite()))], moved(2);
}

table! { closures:
    |p| {
        let a = ArrayView::from_shape((2, p.len() / 2), p).unwrap().slice_move(s![..;-1, ..]);
        let mut b = a.to_owned().mapv_into(|x| x + x);
        b.mapv_inplace(|x| x - p[0]);
        b.map_inplace(|x| *x += p[1]);
        b.zip_mut_with(&a.row(0), |x, y| *x *= *y);
        ([a.map(|x| *x * *x), a.t().mapv(|x| x * x), b], a.map_axis(Axis(0), |lane| lane[0] * lane[1]))
    }, scaled(4, &[1.0, 0.0, 1e150, 1e-150]) + holding(4, &[NAN]) + empty();
    |p| {
        let a = ArrayView::from_shape((2, 2).f(), p).unwrap();
        let mut last = p[0];
        a.for_each(|x| last = *x - last);
        (last, a.fold(p[1], |sum, x| *x - sum), a.fold_axis(Axis(1), p[2], |sum, x| *x - *sum))
    }, moved(4);
    |p| {
        let (a, mut b) = (ArrayView::from_shape((2, 2).f(), p).unwrap(), Array2::from_elem((2, 2), p[0]));
        Zip::from(&mut b).and(&a).and_broadcast(a.row(1)).for_each(|b, x, y| *b += *x * *y);
        let total = Zip::from(a).and(a.t()).and(&b).and(a).and(&a).fold(p[3], |sum, x, y, _, _, z| sum + *x * *y + *z);
        (total, Zip::from(a.rows()).and(a.diag()).map_collect(|row, x| row[1] * *x), b)
    }, scaled(4, &[1.0, 0.0, 1e150]);
    // Arrays of no dimensions.
    |p| {
        let (a, mut b) = (Array0::from_elem((), p[0]), Array0::from_elem((), p[1]));
        Zip::from(&mut b).and(&a).and_broadcast(&a).and(aview1(p).rows()).for_each(|b, x, y, row| *b *= *x + *y + row[1]);
        (Zip::from(&b).map_collect(|x| *x + *x), Zip::from(&a).and(b.view()).fold(p[0], |sum, x, y| sum + *x * *y), (&a * &b).sum())
    }, scaled(2, &[1.0, 0.0, 1e50]);
}

/// The whole of a matrix of three rows, and then its columns and its rows.
fn lanes(p: &[Exact]) -> Vec<Vec<Exact>> {
    let a = ArrayView::from_shape((3, 2).f(), p).unwrap();
    [p.to_vec()]
        .into_iter()
        .chain(a.columns().into_iter().chain(a.rows()).map(|lane| lane.to_vec()))
        .collect()
}

/// The oracle's own mean is rounded, far below this.
const ROUNDING: f64 = 1e-80;

fn deviation(lane: &[Exact]) -> Exact {
    match lane.iter().all(|x| *x == lane[0]) {
        true => 0.0.into(),
        false => length(&centred(lane)) / Exact::from(lane.len() as f64 - 1.0).sqrt(),
    }
}

fn spreads() -> Inputs {
    lists(6).only(|p| !p.contains(&INFINITY))
        + at([[1e9 + 0.1, 1e9 + 0.2, 1e9 + 0.4, 0.7, 0.7, 0.7], [0.1, 0.1, 0.1, 1.1, 1.1, 1.1]])
}

table! { reductions:
    |p| {
        let a = ArrayView::from_shape((2, p.len() / 2).f(), p).unwrap();
        let row = a.row(0);
        let wide = row.broadcast((3, row.len())).unwrap();
        (([a.sum(), wide.sum()], a.mean()), [a.sum_axis(Axis(0)), a.sum_axis(Axis(1)), wide.sum_axis(Axis(0))], [a.mean_axis(Axis(0)), a.mean_axis(Axis(1))])
    }, lists(4).entrywise() + empty();
    |p| {
        let a = ArrayView::from_shape((2, p.len() / 2), p).unwrap();
        (a.product(), [a.product_axis(Axis(0)), a.product_axis(Axis(1))])
    }, (lists(4) + empty() + products_out_of_range()).entrywise().may_refuse_second();
    |p| {
        let a = ArrayView::from_shape((3, 2).f(), p).unwrap();
        (a.var(1.0), [a.var_axis(Axis(0), 1.0), a.var_axis(Axis(1), 1.0)])
    } => lanes(p).iter().map(|lane| squares(&centred(lane)) / (lane.len() - 1) as f64).collect::<Vec<_>>(),
        spreads().only(|p| p[0].abs() > 1e-100).against(ROUNDING) + scaled(6, &[0.0, 1e-150]);
    |p| {
        let a = ArrayView::from_shape((3, 2).f(), p).unwrap();
        (a.std(1.0), [a.std_axis(Axis(0), 1.0), a.std_axis(Axis(1), 1.0)])
    } => lanes(p).iter().map(|lane| deviation(lane)).collect::<Vec<_>>(), spreads() + scaled(6, &[1e200, 1e-200]);
    |p| aview1(p).mapv(|x| x as f32).std(1.0) => deviation(p), (ties(3) + scaled(3, &[1.0, 1e-25, 1e25])).single();
}

table! { squares_of_zero_lengths:
    |p| aview1(p).std(0.0).powi(2) => squares(&centred(p)) / 3.0, (ties(3).only(|p| p[0] == p[1]) + scaled(3, &[0.0])).against(1.0);
    |p| { let x = aview1(&p[..2]); [x.abs().pow2(), x.hypot(p[2]).pow2()] }
        => [squares(&p[..1]), squares(&p[1..2]), squares(&[p[0], p[2]]), squares(&p[1..])], at([[0.0; 3], [0.0, 1.0, 0.0]]);
}

table! { in_place:
    |p| {
        let (a, x) = (ArrayView::from_shape((2, 2), &p[2..6]).unwrap(), aview1(&p[6..]));
        let (mut c, mut y) = (a.to_owned(), x.to_owned());
        general_mat_mul(p[0], &a, &a.t(), p[1], &mut c);
        general_mat_vec_mul(p[0], &a, &x, p[1], &mut y);
        (c, y)
    } => {
        let (a, x) = (ArrayView::from_shape((2, 2), &p[2..6]).unwrap(), aview1(&p[6..]));
        let updated = |product: Exact, before: Exact| product * p[0] + before * p[1];
        (
            Array::from_shape_fn((2, 2), |(i, j)| updated(a[[i, 0]] * a[[j, 0]] + a[[i, 1]] * a[[j, 1]], a[[i, j]])),
            Array::from_shape_fn(2, |i| updated(a[[i, 0]] * x[0] + a[[i, 1]] * x[1], x[i])),
        )
    }, at([[0.75, -1.5], [0.0, 0.0]]).by(scaled(6, &[1.0, 0.0, 1e100, 1e-100]));
    |p| {
        let shared = arr1(p).into_shared();
        let (mut written, mut shifted) = (shared.clone(), shared.to_shared());
        written[0] = p[2];
        azip!((x in shifted.view_mut(), &y in &written) *x = y);
        Zip::indexed(&mut shifted).for_each(|i, x| *x = if i == 1 { p[0] } else { *x });
        [shared.into_owned(), written.into_owned(), shifted.into_owned()]
    }, moved(3);
}

#[test]
fn every_rule_has_a_row() {
    let tables = [include_str!("ndarray.rs")];
    expect_rows(&["interop/ndarray"], &tables);
    expect_listed("ndarray", &tables);
}
