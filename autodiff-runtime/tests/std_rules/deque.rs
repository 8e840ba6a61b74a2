use autodiff_runtime::prelude::*;
use std::collections::VecDeque;

moves! {
    queue(v, x) { let mut d = VecDeque::from(v); for _ in 0..23 { d.push_back(x); x = d.pop_front().unwrap(); } d.into() }
    backwards(v, x) { let mut d = VecDeque::from(v); for _ in 0..23 { d.push_front(x); x = d.pop_back().unwrap(); } d.into() }
    both_ends(v, x) { let mut d = VecDeque::new(); for e in v { d.push_front(e); d.push_back(x.clone()); } d.into_iter().collect() }
    insert(v, x) { let mut d = VecDeque::from(v); d.insert(1, x.clone()); d.insert(4, x); d.into() }
    remove(v, x) { v[2] = x; let mut d = VecDeque::from(v); let (a, b) = (d.remove(1), d.remove(2)); d.extend([b.unwrap(), a.unwrap()]); d.into() }
    index(v, x) { let mut d = VecDeque::from(v); d[1] = x; d[3] = d[0].clone(); d.iter().rev().cloned().collect() }
    get(v, x) { let mut d = VecDeque::from(v); *d.get_mut(1).unwrap() = x; vec![d.get(1).unwrap().clone(), d.front().unwrap().clone(), d.back().unwrap().clone()] }
    ends_mut(v, x) { let mut d = VecDeque::from(v); *d.front_mut().unwrap() = x.clone(); *d.back_mut().unwrap() = x; d.into() }
    iter_mut(v, x) { let mut d = VecDeque::from(v); for e in d.iter_mut().skip(1) { std::mem::swap(e, &mut x); } d.into() }
    range(v, x) { let mut d = VecDeque::from(v); for e in d.range_mut(2..3) { *e = x.clone(); } d.range(1..=3).cloned().collect() }
    slices(v, x) { let mut d = VecDeque::from(v); d.pop_back(); d.push_front(x.clone()); d.as_mut_slices().0[0] = x; let (a, b) = d.as_slices(); [a, b].concat() }
    make_contiguous(v, x) { let mut d = VecDeque::from(v); d.push_front(x); d.make_contiguous().reverse(); d.swap(0, 2); d.into() }
    rotate(v, x) { v[1] = x; let (mut d, mut w) = (VecDeque::from(v), vec![]); for k in 0..=5 { d.rotate_left(k); w.extend(d.clone()); d.rotate_right(k / 2); } w }
    resize(v, x) { let mut d = VecDeque::from(v); d.truncate(4); d.resize(3, x.clone()); d.resize(6, x); d.into() }
    clear(v, x) { let mut d = VecDeque::from([x.clone()]); d.clear(); d.extend(v); d.push_front(x); d.into() }
    split_off(v, x) { v[1] = x; let mut d: VecDeque<T> = v.into_iter().collect(); let mut e = d.split_off(2); e.append(&mut d); e.into() }
    drain(v, x) { v[1] = x; let mut d = VecDeque::from(v); let mut w: Vec<T> = d.drain(1..3).collect(); w.extend(d); w }
    retain(v, x) { v[2] = x; let (mut d, mut i) = (VecDeque::from(v), 0); d.retain(|_| { i += 1; i != 2 }); d.retain_mut(|_| { i += 1; i != 8 }); d.into() }
}

cases! {
    as_a_result(p) -> VecDeque<f64> { let mut d = VecDeque::with_capacity(p.len()); d.push_back(p[0]); d.push_front(p[1] * p[2]); d }
    boxed(p) -> f64 { let mut d = Box::new(VecDeque::from([1.0])); d.push_front(p[0]); (&*d).into_iter().sum::<f64>() * d.len() as f64 }
}

#[test]
fn a_wrapped_deque_is_an_argument() {
    #[differentiable]
    fn weighted(d: &VecDeque<f64>) -> f64 {
        d[0] * d[2] + 10.0 * d[1]
    }
    let mut d = VecDeque::with_capacity(4);
    d.extend([2.0, 3.0]);
    d.push_front(5.0);
    assert_eq!(gradient!(weighted, &d), [3.0, 10.0, 5.0]);
    assert_eq!(jvp!(weighted, &d => VecDeque::from([1.0, 0.0, 2.0])).1, 13.0);
}
