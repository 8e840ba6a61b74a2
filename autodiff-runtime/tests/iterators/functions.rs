use autodiff_runtime::prelude::*;
use std::iter;

cases! { items |p|
    zip: iter::zip(p, &p[1..]).map(|(a, b)| a * b);
    zip_with_a_constant: iter::zip(1..4, p).map(|(i, x)| f64::from(i) * x);
    once: iter::once(p[0] * p[1]).chain(iter::once(1.0));
    once_with: iter::once_with(|| p[0] * p[1]);
    repeat: iter::repeat(p[0] * p[1]).take(3);
    repeat_rows: iter::repeat(p.to_vec()).take(2).map(|mut row| { row[0] *= row[1]; row[0] });
    repeat_n: iter::repeat_n(p[0] * p[1], 3).rev();
    repeat_with: { let mut x = p[0]; iter::repeat_with(move || { x *= p[1]; x }).take(3) };
    from_fn: { let mut x = p[2]; iter::from_fn(move || { x *= p[0]; if x > 0.6 { Some(x) } else { None } }) };
    successors: iter::successors(Some(p[2]), |x| Some(x * p[0])).take(4);
}
