use autodiff_runtime::prelude::*;
use std::{array, cmp, mem, slice};

moves! {
    swap(v, x) { mem::swap(&mut v[1], &mut x); v.push(x); v }
    swap_vectors(v, x) { let mut w = vec![x]; mem::swap(&mut v, &mut w); [v, w].concat() }
    replace(v, x) { let old = mem::replace(&mut v[1], x); v.push(old); v }
    take(v, x) { let w = mem::take(&mut v); v.push(x); [v, w].concat() }
    identity(v, x) { drop(v.pop()); v.push(std::convert::identity(x)); std::hint::black_box(v) }
    from_fn(v, x) { v[1] = x; array::from_fn::<_, 3, _>(|i| v[2 - i].clone()).to_vec() }
    from_ref(v, x) { slice::from_mut(&mut v[1])[0] = x; [slice::from_ref(&v[1]), &v[3..]].concat() }
}

cases! {
    take_a_float(p) -> [f64; 2] { let mut x = p[0]; [mem::take(&mut x), x] }
    min_by(p) -> [f64; 2] { [cmp::min_by(p[0], p[1], f64::total_cmp), cmp::max_by(p[0], p[1], |a, b| a.total_cmp(b))] }
    ties(p) -> [f64; 2] { [cmp::min_by_key(p[0], p[2], |e| *e > 0.0), cmp::max_by_key(p[0], p[2], |e| *e > 0.0)] }
    integers(p) -> f64 { p[cmp::min(p.len(), 3)] }
}

#[derive(Differentiable)]
struct Tally(f64);

impl Tally {
    fn started() -> Self {
        Self(2.0)
    }
}

#[differentiable]
#[allow(clippy::unwrap_or_default, reason = "these spellings are what is tested")]
fn filled_by_named_constructors(x: f64) -> f64 {
    let (mut groups, mut tallies) = (std::collections::HashMap::new(), vec![Tally(x)]);
    groups.entry(1).or_insert_with(Vec::new).push(x * x);
    tallies.resize_with(2, Tally::started);
    let mut row = groups.remove(&1).unwrap_or_else(Vec::new);
    row.resize_with(2, Default::default);
    row[0] * tallies[1].0 + row[1] + row.get(5).copied().unwrap_or_else(Default::default)
}

#[test]
fn a_function_without_arguments_needs_no_derivative() {
    assert_eq!(value_and_gradient!(filled_by_named_constructors, 3.0), (18.0, 12.0));
}
