use autodiff_runtime::prelude::*;

cases! { values |p|
    sum: p.iter().map(|x| x * x).sum::<f64>();
    sum_of_references: p.iter().sum();
    sum_of_integers: p[p.iter().map(|&x| usize::from(x > 0.0)).sum::<usize>()];
    sum_of_options: p.iter().map(|x| Some(x * x)).sum::<Option<f64>>().unwrap();
    sum_of_failures: p.iter().map(|&x| if x > 0.0 { Ok(x) } else { Err(x * x) }).sum::<Result<f64, f64>>().unwrap_err();
    product: p.iter().map(|x| x.sin()).product::<f64>();
    product_of_references: p.iter().product();
    product_through_zero: p.iter().chain(&[p[0] - 0.7]).product();
    fold: p.iter().fold(0.0, |a, x| a * p[0] + x);
    fold_with_a_function: p.iter().copied().fold(f64::NEG_INFINITY, f64::max);
    fold_of_a_constant: (0..3).fold(p[0], |x, _| x.cos());
    rfold: p.iter().rfold(0.0, |a, x| a * p[0] + x);
    reduce: p.iter().copied().reduce(|a, b| a * b + 1.0).unwrap();
    for_each: { let mut total = 1.0; p.iter().for_each(|x| total = total * x + 1.0); total };
    try_fold: p.iter().try_fold(1.0, |a, x| Some(a * x)).unwrap();
    try_fold_failing: p.iter().try_fold(1.0, |a, &x| if x < 2.0 { Ok(a * x) } else { Err(a + x) }).unwrap_err();
    try_fold_of_a_constant: (0..3).try_fold(p[0], |a, i| Some(a * p[i])).unwrap();
    try_rfold: p.iter().try_rfold(1.0, |a, x| Some(a * x + 1.0)).unwrap();
    try_for_each: p.iter().try_for_each(|&x| if x < 2.0 { Ok(()) } else { Err(x * x) }).unwrap_err();
    next: *p.iter().next().unwrap();
    next_back: p.to_vec().into_iter().next_back().unwrap();
    nth: p.to_vec().into_iter().nth(2).unwrap();
    nth_back: p.to_vec().into_iter().nth_back(2).unwrap();
    last: p.iter().map(|x| x * x).last().unwrap();
    last_of_unknown_length: *p.iter().chain(p.iter().filter(|x| **x < 0.0)).last().unwrap();
    find: *p.iter().find(|x| **x < 0.0).unwrap();
    rfind: *p.iter().rfind(|x| **x < 0.0).unwrap();
    find_map: (0..6).find_map(|i| if p[i] > 2.0 { Some(p[i].ln()) } else { None }).unwrap();
    max_by: p.iter().copied().max_by(f64::total_cmp).unwrap();
    min_by: *p.iter().min_by(|a, b| a.partial_cmp(b).unwrap()).unwrap();
    max_by_key_takes_the_last: *p.iter().max_by_key(|x| **x > 0.0).unwrap();
    min_by_key_takes_the_first: *p.iter().min_by_key(|x| **x > 0.0).unwrap();
    max: p[p.iter().map(|x| x.abs() as usize).max().unwrap()];
    min: p[p.iter().map(|x| x.abs() as usize).min().unwrap()];
    count: p[p.iter().filter(|x| **x < 0.0).count()];
    len: p[p.iter().map(|x| x * x).skip(2).len()];
    size_hint: p[p.iter().map(|x| x * x).skip(2).size_hint().0];
    position: p[p.iter().position(|&x| x < 0.0).unwrap()];
    rposition: p[p.iter().rposition(|&x| x < 0.0).unwrap()];
    any_advances: { let mut rest = p.iter().map(|x| x * x); rest.any(|x| x > 4.0); rest.sum::<f64>() };
    all_advances: { let mut rest = p.to_vec().into_iter(); rest.all(|x| x > 0.0); rest.sum::<f64>() };
    comparisons: p[usize::from(p.iter().lt(p.iter().rev())) + 2 * usize::from(p.iter().copied().eq([1.0]))];
    is_sorted: p[usize::from(p.iter().take(3).skip(1).is_sorted())];
    is_sorted_by: p[usize::from(p.iter().take(2).is_sorted_by(|a, b| a > b))];
    is_sorted_by_key: p[usize::from(p.iter().take(3).is_sorted_by_key(|x| x.abs()))];
}

#[test]
fn an_empty_sum_has_the_sign_of_std() {
    let (value, _) = value_and_gradient!(|p: &[f64]| p.iter().sum::<f64>(), &[]);
    assert_eq!(value.to_bits(), std::iter::empty::<f64>().sum::<f64>().to_bits());
}

#[test]
fn single_precision_sums_round_as_in_std() {
    let p = [1.0_f32, 1e-8, -1.0, 3.0];
    let (value, gradient) = value_and_gradient!(|p: &[f32]| p.iter().map(|x| x * x).sum::<f32>(), &p);
    assert_eq!(value, p.iter().map(|x| x * x).sum::<f32>());
    assert_eq!(gradient, p.map(|x| 2.0 * x));
}

#[test]
fn a_million_items_need_no_stack() {
    let slope = gradient!(|x: f64| (0..1_000_000).map(|_| x * x).fold(0.0, |a, b| a + b), 0.5);
    assert_eq!(slope, 1e6);
}

#[test]
fn a_fold_takes_the_type_of_its_total_from_what_is_expected() {
    #[differentiable]
    fn peak(xs: &[f32]) -> f32 {
        let horner: f32 = xs.iter().fold(0.0, |total, &x| total.mul_add(2.0, x));
        xs.iter().fold(0.0, |most, x| most.max(x.abs() * horner))
    }
    assert_eq!(gradient!(peak, &[3.0, -1.0]), [11.0, 3.0]);
}
