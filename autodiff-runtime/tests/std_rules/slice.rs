use crate::harness::Body;
use autodiff_runtime::prelude::*;

moves! {
    get(v, x) { *v.get_mut(1).unwrap() = x; assert!(v.get(5).is_none()); v.get(1..3).unwrap().to_vec() }
    // SAFETY: the vector has four elements.
    get_unchecked(v, x) { unsafe { *v.get_unchecked_mut(1) = x; v.get_unchecked(..3).to_vec() } }
    get_disjoint_mut(v, x) { let [a, b] = v.get_disjoint_mut([3, 1]).unwrap(); *a = b.clone(); *b = x; v }
    first(v, x) { v[2] = v.first().unwrap().clone(); *v.first_mut().unwrap() = x; v }
    last(v, x) { v[2] = v.last().unwrap().clone(); *v.last_mut().unwrap() = x; v }
    split_at(v, x) { v[3] = x; let (a, b) = v.split_at(2); [b, a].concat() }
    split_at_mut(v, x) { let (a, b) = v.split_at_mut(2); a[1] = b[0].clone(); b[2] = x; v }
    split_at_checked(v, x) { v.split_at_mut_checked(2).unwrap().1[0] = x; v.split_at_checked(1).unwrap().1.to_vec() }
    split_first(v, x) { *v.split_first_mut().unwrap().0 = x; let (a, b) = v.split_first().unwrap(); vec![b[1].clone(), a.clone()] }
    split_last(v, x) { *v.split_last_mut().unwrap().0 = x; let (a, b) = v.split_last().unwrap(); vec![b[1].clone(), a.clone()] }
    first_chunk(v, x) { v.first_chunk_mut::<2>().unwrap()[1] = x; v.first_chunk::<3>().unwrap().to_vec() }
    last_chunk(v, x) { v.last_chunk_mut::<2>().unwrap()[0] = x; v.last_chunk::<3>().unwrap().to_vec() }
    split_first_chunk(v, x) { v.split_first_chunk_mut::<2>().unwrap().1[0] = x; v.split_first_chunk::<3>().unwrap().0.to_vec() }
    split_last_chunk(v, x) { v.split_last_chunk_mut::<2>().unwrap().0[2] = x; v.split_last_chunk::<3>().unwrap().1.to_vec() }
    as_chunks(v, x) { v.as_chunks_mut::<2>().0[1][0] = x; let (a, b) = v.as_chunks::<2>(); [b, &a[1]].concat() }
    as_rchunks(v, x) { v.as_rchunks_mut::<2>().1[1][0] = x; let (a, b) = v.as_rchunks::<2>(); [a, b.as_flattened()].concat() }
    as_flattened_mut(v, x) { let mut m = [[v[0].clone(), v[1].clone()]]; m.as_flattened_mut()[0] = x; m.concat() }
    to_owned(v, x) { let mut w = v[1..].to_owned(); w[0] = x.to_owned(); v.append(&mut w); v }
    concat(v, x) { let parts = vec![v.clone(), vec![], vec![x], v]; parts.concat() }
    fill(v, x) { v[1..4].fill(x); v }
    fill_with(v, x) { v[2..].fill_with(|| x.clone()); v }
    clone_from_slice(v, x) { let w = [x, v[0].clone()]; v[3..].clone_from_slice(&w); v }
    swap_with_slice(v, x) { let mut w = vec![x, v[0].clone()]; v[3..].swap_with_slice(&mut w); [v, w].concat() }
    swap(v, x) { v[1] = x; v.swap(1, 4); v.swap(2, 2); v }
    reverse(v, x) { v[1] = x; v.reverse(); v[1..].reverse(); v }
    rotate_left(v, x) { v[1] = x; let mut w = vec![]; for k in 0..=5 { v.rotate_left(k); w.extend_from_slice(&v); } w }
    rotate_right(v, x) { v[1] = x; let mut w = vec![]; for k in 0..=5 { v.rotate_right(k); w.extend_from_slice(&v); } w }
    array_map(v, x) { [v[2].clone(), x].map(|e| vec![e.clone(), e]).concat() }
    each_ref(v, x) { let a = [v[2].clone(), x]; let [b, c] = a.each_ref(); vec![c.clone(), b.clone()] }
    each_mut(v, x) { let mut a = [v[2].clone(), v[1].clone()]; *a.each_mut()[1] = x; a.as_slice().to_vec() }
    array_as_mut_slice(v, x) { let mut a = [v[2].clone(), x]; a.as_mut_slice().reverse(); a.to_vec() }
}

/// Few distinct keys among many elements, so that the way a sort breaks ties shows.
#[differentiable]
fn tied(p: &[f64]) -> Vec<(f64, f64)> {
    (0..64_usize).map(|i| ((i * 7 % 5) as f64, p[i % 8] * i as f64)).collect()
}

cases! {
    fill_with_a_constant(p) -> Vec<f64> { let mut v = p.to_vec(); v[1..4].fill(1.0); v }
    copy_from_slice(p) -> Vec<f64> { let mut v = vec![1.0; 5]; v[1..4].copy_from_slice(&p[2..5]); v }
    copy_from_constants(p) -> Vec<f64> { let mut v = p.to_vec(); v[1..3].copy_from_slice(&[1.0, 2.0]); v }
    copy_to_an_array(p) -> [f64; 3] { let mut a = [0.0; 3]; a.copy_from_slice(&p[2..5]); a }
    copy_within(p) -> Vec<f64> { let mut v = p.to_vec(); v.copy_within(1..5, 3); v.copy_within(2.., 1); v }
    repeat(p) -> Vec<f64> { let mut v = p[..2].repeat(3); v[2] *= p[4]; v }
    chunks_by_value(p) -> [f64; 3] { let mut v = p.to_vec(); v.as_chunks_mut::<3>().0.swap(0, 1); v.as_chunks::<3>().0[0] }
    queries(p) -> f64 { if p.contains(&9.0) || p.is_empty() || p.is_sorted() || !p.starts_with(&p[..2]) { 0.0 } else { p[p.len() - 1] } }
    is_sorted_by(p) -> f64 { if p[..3].is_sorted_by(|a, b| a.abs() < b.abs()) && !p.is_sorted_by_key(|a| *a) { p[0] } else { 0.0 } }
    partition_point(p) -> f64 { p[p[3..7].partition_point(|&e| e < p[0])] }
    binary_search_by(p) -> f64 { p[p[4..7].binary_search_by(|e| e.total_cmp(&p[2])).unwrap_or_else(|i| i)] }
    binary_search_by_key(p) -> f64 { let v = [(1, p[0]), (4, p[1])]; v[v.binary_search_by_key(&4, |e| e.0).unwrap()].1 }
    sort(p) -> f64 { let mut s = (vec![3, 1, 2], p); s.0.sort(); s.0[1..].sort_unstable(); s.1[s.0[s.0.binary_search(&2).unwrap()]] }
    sort_by(p) -> Vec<f64> { let mut v = p.to_vec(); v.sort_by(|a, b| a.partial_cmp(b).unwrap()); v }
    sort_by_a_function(p) -> Vec<f64> { let mut v = p.to_vec(); v.sort_by(f64::total_cmp); v }
    sort_rows(p) -> Vec<Vec<f64>> { let mut v = vec![p[..3].to_vec(), vec![0.0], p[4..].to_vec()]; v.sort_by_key(|row| row.len()); v }
    sort_structs(p) -> Vec<Body> {
        let mut v: Vec<_> = p.iter().map(|&e| Body { mass: e as f32, state: (e * e, 1.0) }).collect();
        v.sort_by(|a, b| a.state.0.total_cmp(&b.state.0));
        v
    }
    stable_ties(p) -> Vec<(f64, f64)> { let mut v = tied(p); v.sort_by_cached_key(|e| e.0 as i32); v }
    unstable_ties(p) -> Vec<(f64, f64)> { let mut v = tied(p); v.sort_unstable_by(|a, b| a.0.total_cmp(&b.0)); v }
    unstable_ties_of_floats(p) -> Vec<f64> { let mut v = p.repeat(6); v.sort_unstable_by_key(|e| e.floor() as i32 % 2); v }
    unstable_ties_of_rows(p) -> Vec<Vec<f64>> { let mut v: Vec<_> = tied(p).iter().map(|e| vec![e.0, e.1]).collect(); v.sort_unstable_by_key(|e| e[0] as i32); v }
    unstable_ties_of_large_elements(p) -> Vec<f64> {
        let mut v: Vec<_> = tied(p).iter().map(|e| (e.0, [e.1; 15])).collect();
        v.sort_unstable_by_key(|e| e.0 as i32);
        v.iter().map(|e| e.1[3]).collect()
    }
    select_nth_by(p) -> [f64; 3] { let mut v = p.to_vec(); let (a, b, c) = v.select_nth_unstable_by(3, f64::total_cmp); [a[1], *b, c[2]] }
    select_nth_by_key(p) -> Vec<(f64, f64)> { let mut v = tied(p); v.select_nth_unstable_by_key(30, |e| e.0 as i32); v }
    select_nth(p) -> f64 { let mut s = (vec![3, 1, 2], p); s.1[*s.0.select_nth_unstable(1).1] }
}
