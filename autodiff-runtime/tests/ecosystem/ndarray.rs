use autodiff_runtime::{check, prelude::*};
use ndarray::linalg::general_mat_mul;
use ndarray::prelude::*;
use ndarray::{Zip, concatenate, stack};

#[differentiable]
fn arrays(p: &[f64]) -> (Array2<f64>, Array1<f64>, Array2<f64>) {
    let a = Array2::from_shape_vec((2, 3), p[..6].to_vec()).unwrap();
    (a, Array::from(p[6..9].to_vec()), array![[p[9]], [p[10]]])
}

cases! {
    constructors(p) {
        let (a, v, _) = arrays(p);
        (
            [Array2::from_shape_fn((2, 3).f(), |(i, j)| p[i] * p[j + 4]), Array2::from_elem(a.dim(), p[0]), Array2::from_diag(&v)],
            [Array2::zeros(a.raw_dim()) + Array2::<f64>::eye(a.nrows()).sum() * &a, arr2(&[[p[0], p[1]], [p[2], 1.0]])],
            [arr1(&p[2..5]), aview1(p).to_owned(), Array1::linspace(p[0], p[1], 4), p.iter().map(|x| x * x).collect()],
            [Array::from_iter(p.iter().copied()), ArrayView1::from(&p[3..]).into_owned(), Array1::from_vec(v.to_vec())],
            ArrayView2::from_shape((3, 2), &p[..6]).unwrap().t().to_owned(),
            [concatenate(Axis(1), &[a.view(), a.slice(s![.., ..1])]).unwrap(), stack(Axis(1), &[v.view(), a.row(1)]).unwrap()],
        )
    }

    in_place(p) {
        let (a, v, _) = arrays(p);
        let shared = ArcArray::from_shape_vec((3, 3), p[..9].to_vec()).unwrap();
        let mut b = shared.clone();
        general_mat_mul(0.5, &a, &shared, 2.0, &mut b.slice_mut(s![..;2, ..]));
        let mut c = b.clone();
        c *= &v;
        azip!((index (i, j), x in &mut b, &y in &c) *x += y * p[i + j]);
        (shared, b, c)
    }

    loops_over_indices(p) {
        let (a, ..) = arrays(p);
        let (across, mut b) = (a.t(), Array2::<f64>::zeros((2, 2)));
        for i in 0..2 {
            for k in 0..3 {
                b[[i, 1]] += a[[i, k]] * a[(0, k)];
            }
        }
        for i in 0..2 {
            for k in 0..3 {
                b[(i, 0)] -= across[[k, i]] * b[(0, 1)];
            }
        }
        b
    }

    broadcasting(p) {
        let (a, v, column) = arrays(p);
        let mut b = a.clone();
        b *= &v;
        b -= p[11];
        b /= &column;
        b.scaled_add(p[11], &v);
        [&a + &v, &v - &column, a.clone() * &column, &a / a.clone(), -&a, p[11] / &a, 1.0 - a.clone(), &a.t() * p[11], b]
    }

    elementary_functions(p) {
        let x = array![p[0], p[3]];
        (
            [x.abs(), x.acos(), (&x + 1.0).acosh(), x.asin(), x.asinh(), x.atan(), x.atanh(), x.cbrt(), x.clamp(p[4], p[8]), x.cos()],
            [x.cosh(), x.exp(), x.exp2(), x.exp_m1(), x.fract() + x.floor(), x.hypot(p[1]), x.ln(), x.ln_1p(), x.log(p[2])],
            [x.log10(), x.log2(), x.powf(p[1]), x.powi(3), x.pow2(), x.recip(), x.sin(), x.sinh(), x.sqrt(), x.tan(), x.tanh()],
        )
    }

    reductions(p) {
        let (a, _, _) = arrays(p);
        let cube = Array::from_shape_vec((2, 3, 2), p.to_vec()).unwrap();
        (
            [a.sum(), a.mean().unwrap(), a.var(1.0), a.t().std(0.0), a.fold(1.0, |x, y| x * y.sin())],
            [a.sum_axis(Axis(0)), a.t().mean_axis(Axis(0)).unwrap()],
            [a.var_axis(Axis(1), 0.0), a.std_axis(Axis(0), 1.0), a.fold_axis(Axis(1), p[11], |x, y| x.max(*y))],
            (cube.sum_axis(Axis(1)), cube.t().map_axis(Axis(1), |lane| lane[0] * lane[2])),
        )
    }

    [first_order] products_of_entries(p) {
        let (a, _, _) = arrays(p);
        (a.product(), a.product_axis(Axis(1)), (&a - 0.75).product())
    }

    products(p) {
        let (a, v, _) = arrays(p);
        let wide = Array2::from_shape_fn((9, 8), |(i, j)| p[(i + 2 * j) % 12] + i as f64);
        let gram = wide.t().dot(&wide).dot(&wide.slice(s![1.., ..;-1]).t());
        (v.dot(&a.row(1)), [a.dot(&v), v.dot(&a.t()), gram.diag().to_owned()], [a.dot(&a.t()), a.t().dot(&a)])
    }

    views(p) {
        let (a, v, _) = arrays(p);
        let last = a.ncols() - 1;
        let (head, tail) = v.view().split_at(Axis(0), 1);
        (
            [a[[1, 2]], a[(0, last)], a.t()[[2, 0]], *a.get((1, 1)).unwrap(), a.as_slice().unwrap()[4], head[0] * tail.last().unwrap()],
            [a.column(1).to_owned(), a.slice(s![1, ..last;-1]).to_owned(), a.index_axis(Axis(0), 1).to_owned(), a.t().flatten().to_owned()],
            [a.select(Axis(1), &[2, 2, 0]), v.broadcast((2, 3)).unwrap().to_owned(), v.clone().insert_axis(Axis(1))],
            [a.t().to_shape((2, 3)).unwrap().into_owned(), a.clone().into_shape_with_order((3, 2)).unwrap(), a.clone().reversed_axes()],
            a.slice_move(s![.., 1..]).into_dyn().clone(),
        )
    }

    writing(p) {
        let (a, v, _) = arrays(p);
        let mut b = Array2::<f64>::zeros((3, 3));
        b.row_mut(0).assign(&v);
        b.slice_mut(s![1.., ..]).assign(&a);
        b.diag_mut().fill(p[11]);
        b[[2, 0]] *= p[9];
        b.column_mut(1).fill(2.0);
        let mut column = b.column_mut(2);
        column *= &v;
        b.mapv_inplace(|x| x * p[10].exp());
        b.map_inplace(|x| *x = x.sin());
        b.zip_mut_with(&v, |x, y| *x *= y);
        for (mut row, x) in b.rows_mut().into_iter().zip(&v) {
            row += *x;
        }
        b.indexed_iter_mut().for_each(|((i, j), x)| *x += p[i + j]);
        b.mapv_into(|x| x * x)
    }

    zips_and_differences(p) {
        let (a, v, column) = arrays(p);
        let mut b = Array2::zeros((2, 3));
        Zip::from(&mut b).and(&a).and_broadcast(&v).for_each(|b, &a, v| *b = a * v);
        let sums = Zip::from(a.rows()).and(column.column(0)).map_collect(|row, x| row.sum() * x);
        let total = Zip::from(a.t()).and(&b.t()).fold(p[11], |total, x, y| total * x + y);
        (sums, total, [a.diff(2, Axis(1)), b.diff(1, Axis(0)), concatenate![Axis(1), a, column], stack![Axis(0), v, b.row(1)]])
    }

    iterators(p) {
        let (a, v, _) = arrays(p);
        let mut total = a.t().iter().zip(p).map(|(x, y)| x * y).sum::<f64>();
        for row in a.rows() {
            total += row.dot(&v).sin();
        }
        for (i, column) in a.axis_iter(Axis(1)).enumerate() {
            total *= column.sum() + v[i];
        }
        let gaps: Vec<f64> = v.windows(2).into_iter().map(|pair| pair[1] / pair[0]).collect();
        let weighted: f64 = a.indexed_iter().map(|((i, j), x)| (i + 2 * j) as f64 * x).sum();
        let taken: Vec<f64> = a.t().to_owned().into_iter().collect();
        let buffer = a.clone().slice_move(s![..;-1, ..]).into_raw_vec_and_offset().0;
        (total, gaps, weighted, taken, buffer, a.outer_iter().map(|row| row.sum().sin()).collect::<Vec<_>>())
    }

    [first_order] other_elements(p) {
        let (a, _, _) = arrays(p);
        let mask = a.mapv(|x| x > 0.5).mapv(|is_set| if is_set { 2.0 } else { 0.5 });
        let single = a.mapv(|x| x as f32);
        (mask * &a, single.dot(&single.t()), a.map(|x| (x.sin(), 2.0 * x)).mapv(|(x, y)| x * y))
    }
}

#[derive(Clone, Differentiable)]
struct Layer {
    weights: Array2<f64>,
    labels: Array1<usize>,
}

#[test]
fn arguments_of_any_layout() {
    let weights = Array2::from_shape_vec((3, 4).f(), crate::POINT.to_vec()).unwrap();
    let layer = Layer { weights, labels: array![1, 3] };
    check::derivatives!(|layer: &Layer| layer.weights.column(layer.labels[1]).dot(&layer.weights), &layer)
        .unwrap();

    let view = layer.weights.slice(s![..;-2, 1..3]);
    let gradient = gradient!(|view: ArrayView2<f64>| view[[0, 1]] * view[[1, 0]], view);
    assert_eq!(gradient, array![[0.0, view[[1, 0]]], [view[[0, 1]], 0.0]]);
    assert_eq!(gradient!(|array: &ArrayRef2<f64>| array.sum(), &*layer.weights), Array2::ones((3, 4)));
}

#[test]
fn an_unused_infinity_does_not_spoil_a_product() {
    let data = array![[1.0, 2.0], [f64::INFINITY, 3.0]];
    assert_eq!(gradient!(|x: &Array1<f64>| data.dot(x)[0], &array![1.0, 1.0]), array![1.0, 2.0]);
}

#[test]
#[should_panic(expected = "share memory")]
fn a_broadcast_argument_is_refused() {
    gradient!(|view: ArrayView2<f64>| view.sum(), array![1.0, 2.0].broadcast((2, 2)).unwrap());
}

#[test]
#[should_panic(expected = "expected shape [2], found shape [3]")]
fn a_direction_of_another_shape_is_refused() {
    jvp!(|x: Array1<f64>| x.sum(), array![1.0, 2.0] => array![1.0, 2.0, 3.0]);
}

#[test]
#[should_panic(expected = "Pass its `view_mut()`")]
fn a_write_that_would_move_shared_elements_is_refused() {
    #[differentiable]
    fn doubled(a: &ArcArray<f64, Ix1>) -> f64 {
        let mut b = a.clone();
        azip!((x in &mut b) *x *= 2.0);
        b.sum()
    }
    gradient!(doubled, &array![1.0, 2.0].into_shared());
}

#[test]
#[should_panic(expected = "an `ArcArray` that has gaps")]
fn a_shared_array_with_gaps_is_refused() {
    gradient!(|a: ArcArray<f64, Ix1>| a.slice_move(s![..;2]).sum(), array![1.0, 2.0, 3.0].into_shared());
}
