use autodiff_runtime::prelude::*;

const DATA: [f64; 3] = [2.0, -3.0, 5.0];

#[derive(Differentiable)]
struct Model {
    weights: Vec<f64>,
    count: usize,
    name: String,
    #[no_derivative]
    knots: Vec<f64>,
}

#[differentiable]
fn model(p: &[f64]) -> Model {
    Model { weights: p.to_vec(), count: 3, name: String::from("a bc"), knots: DATA.to_vec() }
}

cases! { items |p|
    iter: p.iter().copied();
    windows: p.windows(3).map(|w| w[0] * w[2]);
    chunks: p.chunks(4).map(|c| c[0] * c[c.len() - 1]);
    chunks_exact: p.chunks_exact(4).map(|c| c[1] * c[3]);
    rchunks: p.rchunks(4).map(|c| c[0] * c[1]);
    rchunks_exact: p.rchunks_exact(4).map(|c| c[0] * c[1]);
    remainder: p.chunks_exact(4).remainder().iter().copied();
    remainder_at_the_front: p.rchunks_exact(4).remainder().iter().copied();
    as_slice: { let mut rest = p.iter(); rest.next(); rest.as_slice().iter().copied() };
    slice_reference: p.into_iter().copied();
    unsized_place: p[2..].into_iter().copied();
    doubled_reference: (&p).into_iter().copied();
    vec_by_value: p.to_vec().into_iter();
    vec_from_both_ends: p.to_vec().into_iter().skip(1).rev().step_by(2);
    nested_vec_by_value: vec![p[..2].to_vec(), p[2..].to_vec()].into_iter().map(|row| row[0] * row[1]);
    boxed_slice: p.iter().copied().collect::<Box<[f64]>>().into_iter();
    array_by_value: [p[0], 1.0, p[1] * p[2]].into_iter().rev();
    array_by_reference: DATA.iter().zip(&[p[0], p[3], p[1]]).map(|(a, b)| a * b);
    option_by_value: Some(p[1]).into_iter();
    option_by_reference: p.iter().chain(&Some(p[1] * p[2])).copied();
    result_by_value: p.iter().copied().chain(Ok::<f64, ()>(p[0].exp()));
    single_precision: p.iter().map(|&x| x as f32).collect::<Vec<_>>().iter().map(|&x| f64::from(x * 0.0) + p[0]);
    constant_range: (1..4).map(|i| p[i] * p[i - 1]);
    constant_text: "1 3".split(' ').map(|word| p[word.parse::<usize>().unwrap()]);
    constant_adaptor: DATA.iter().rev().skip(1).map(|x| x * p[0]);
    range_from_a_field: (0..model(p).count).rev().map(|i| p[i]);
    text_from_a_field: model(p).name.chars().zip(p).map(|(_, x)| *x);
    field_without_derivative: model(p).knots.iter().zip(p).map(|(k, x)| k * x);
    made_constant: without_derivative(DATA.iter()).zip(p).map(|(k, x)| k * x);
}

/// `p`, after a statement that changes `v` in place.
macro_rules! in_place {
    (|$p:ident, $v:ident| $($name:ident: $change:expr;)*) => {
        cases! { items |$p| $($name: { let mut $v = $p.to_vec(); $change; $v.into_iter() };)* }
    };
}
in_place! { |p, v|
    iter_mut: v.iter_mut().for_each(|x| *x *= p[0]);
    for_loop: for x in &mut v { *x = x.sin() };
    chunks_mut: v.chunks_mut(4).for_each(|c| c[0] *= c[1]);
    chunks_exact_mut: v.chunks_exact_mut(4).for_each(|c| c[0] *= c[3]);
    rchunks_mut: v.rchunks_mut(4).for_each(|c| c[0] *= c[1]);
    rchunks_exact_mut: v.rchunks_exact_mut(4).for_each(|c| c[0] *= c[3]);
    into_remainder: v.chunks_exact_mut(4).into_remainder()[1] *= p[0];
    into_slice: v.iter_mut().into_slice()[1] *= p[0];
    overwritten_by_a_constant: v.iter_mut().step_by(2).for_each(|x| *x = 1.0);
    written_by_a_predicate: v.iter_mut().any(|x| { *x *= *x; *x > 4.0 });
}

cases! { items |p|
    constant_vec_written_in_place: {
        let mut v = vec![1.0; 6];
        for (x, y) in (&mut v).into_iter().zip(p) { *x += y * y }
        v.into_iter()
    };
    constant_rows_written_in_place: {
        let mut rows = vec![vec![1.0; 3]; 2];
        for (x, y) in rows.iter_mut().flatten().zip(p) { *x += y * y }
        rows.into_iter().flatten()
    };
    option_written_in_place: {
        let mut option = Some(p[0]);
        for x in &mut option { *x *= p[1] }
        option.into_iter()
    };
}
