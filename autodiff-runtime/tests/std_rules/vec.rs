use autodiff_runtime::prelude::*;

moves! {
    literal(v, x) { vec![x, v[3].clone(), v[1].clone()] }
    repeated(v, x) { v.append(&mut vec![x; 3]); v[6] = v[0].clone(); v }
    repeated_never(v, x) { v.append(&mut vec![x; 0]); v }
    push(v, x) { for i in 0..9 { v.push(x.clone()); v.push(v[i].clone()); } v }
    pop(v, x) { let last = v.pop().unwrap(); v.push(x); v.push(last); v }
    pop_everything(v, x) { let mut w = vec![x]; while let Some(e) = v.pop() { w.push(e); } w }
    pop_if(v, x) { v.pop_if(|e| { *e = x.clone(); false }); let e = v.pop_if(|_| true).unwrap(); v[0] = e; v }
    insert(v, x) { v.insert(2, x.clone()); v.insert(0, x.clone()); v.insert(7, x); v }
    remove(v, x) { v[3] = x; let e = v.remove(1); v.push(e); v.remove(4); v }
    swap_remove(v, x) { v[4] = x; let e = v.swap_remove(1); v.swap_remove(3); v.push(e); v }
    truncate(v, x) { v.truncate(9); v.truncate(2); v.push(x); v }
    clear(v, x) { let e = v[2].clone(); v.clear(); v.push(e); v.push(x); v }
    resize(v, x) { v.resize(3, x.clone()); v.resize(6, x); v }
    resize_with(v, x) { v.resize_with(7, || x.clone()); v.resize_with(6, || x.clone()); v }
    append(v, x) { let mut w = vec![x.clone()]; w.append(&mut v); v.push(x); w.append(&mut v); w }
    extend_from_slice(v, x) { let mut w = vec![x.clone()]; w.extend_from_slice(&v[1..]); v.extend_from_slice(&w); v[6] = x; v }
    extend_from_within(v, x) { v[2] = x; v.extend_from_within(1..=3); v }
    split_off(v, x) { let mut w = v.split_off(2); v.push(x); w.append(&mut v); w }
    retain(v, x) { v[2] = x; let mut i = 0; v.retain(|_| { i += 1; i % 2 == 1 }); v }
    retain_mut(v, x) { let mut i = 0; v.retain_mut(|e| { i += 1; std::mem::swap(e, &mut x); i != 2 }); v }
    dedup_by(v, x) { v[3] = x; let mut i = 0; v.dedup_by(|a, b| { i += 1; std::mem::swap(a, b); i == 2 }); v }
    as_slices(v, x) { v.as_mut_slice()[1] = x; v.as_slice()[1..].to_vec() }
    boxed(v, x) { let mut b = v.into_boxed_slice(); b[0] = x.clone(); let mut w = b.into_vec(); w.push(x); w }
    capacity(v, x) { v.reserve(40); v.push(x); v.shrink_to_fit(); let mut w = Vec::with_capacity(v.len()); w.append(&mut v); w }
    into_flattened(v, x) { vec![[v[1].clone(), x.clone()], [x, v[0].clone()]].into_flattened() }
}

cases! {
    constants_replace_old_elements(p) -> Vec<f64> { let mut v = p.to_vec(); v.truncate(1); v.push(1.0); v.resize(4, 2.0); v.extend_from_slice(&[3.0]); v }
    dedup(p) -> Vec<f64> { let mut v = vec![p[0], p[0], p[1], p[2], p[2]]; v.dedup(); v }
    dedup_by_key(p) -> Vec<f64> { let mut v = p.to_vec(); v.dedup_by_key(|e| *e > 0.0); v }
    retain_by_value(p) -> Vec<f64> { let mut v = p.to_vec(); v.retain(|&e| e > p[3] + 0.1); v }
    predicate_that_accumulates(p) -> f64 { let mut sum = 0.0; p.to_vec().retain(|e| { sum += e * e; true }); sum }
    rows_are_separate(p) -> Vec<Vec<f64>> { let mut m = vec![vec![p[0]; 2]; 3]; m[1][0] *= p[1]; m[2].push(p[2]); m }
    constant_rows(p) -> Vec<Vec<f64>> { let mut m = vec![vec![1.0; 2]; 2]; m[1].push(p[0]); m[0][1] = p[1]; m }
    references(p) -> f64 { let mut v = vec![&p[1]]; v.push(&p[2]); v.insert(0, &p[5]); v[0] * v.pop().unwrap() }
    counters(p) -> f64 { let mut v = vec![(1_u8, p[0])]; v.push((2, p[1])); v[1].1 * f64::from(v[1].0) }
}
