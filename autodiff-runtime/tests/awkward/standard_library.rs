//! The rules of std. Its code is generic, so each oracle is the row's own text.
//!
//! Rules that only move floats are grouped, and are given short lists and floats that arithmetic would change.

#![allow(clippy::all, reason = "each row spells out the methods that it is about")]

use crate::harness::*;
use std::cmp::{self, Ordering};
use std::collections::{BTreeMap, BinaryHeap, HashMap, VecDeque, btree_map::Entry};
use std::ops::{Deref, DerefMut};
use std::{array, borrow::Cow, iter, mem, rc::Rc, slice};

/// Lists of every length up to five. Where one is too short, the row and its derivative must both panic.
fn short() -> Inputs {
    let floats = [MARKED_NAN, -0.0, INFINITY, 5e-324, -1e300];
    at((0..=5).map(|length| &floats[..length])) + scaled(5, &[1.0])
}

fn any_list() -> Inputs {
    empty() + lists(1) + lists(4) + at([[0.0, -0.0, 0.0, -1.0], [2.0, 0.0, 3.0, 0.0]])
}

/// Long enough for a sort to partition, with many ties.
fn tied() -> Inputs {
    any_list() + at([(0..24).map(|i| f64::from(i * 7 % 5)).collect::<Vec<_>>()])
}

/// A float that is ordered by its whole part, so that unequal ones tie.
#[derive(Clone, Copy, Differentiable)]
struct Coarse<T>(i32, T);

impl<T> Ord for Coarse<T> {
    fn cmp(&self, other: &Self) -> Ordering {
        self.0.cmp(&other.0)
    }
}

impl<T> PartialOrd for Coarse<T> {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl<T> PartialEq for Coarse<T> {
    fn eq(&self, other: &Self) -> bool {
        self.0 == other.0
    }
}

impl<T> Eq for Coarse<T> {}

#[differentiable]
fn coarse<T: Copy>(floats: &[T]) -> Vec<Coarse<T>> {
    floats.iter().enumerate().map(|(i, &x)| Coarse((i * 3 % 4 / 2) as i32, x)).collect()
}

#[differentiable]
fn fine<T: Copy>(keyed: &[Coarse<T>]) -> Vec<T> {
    keyed.iter().map(|it| it.1).collect()
}

table! { totals:
    |p| p.iter().sum::<f64>() => p.iter().sum::<Exact>(), any_list();
    |p| p.iter().product::<f64>() => p.iter().product::<Exact>(), any_list().entrywise() + at([[1e150, 1e-150, 1e150, 1e-150]]).entrywise();
    |p| p.iter().map(|&x| x as f32).sum::<f32>() => p.iter().sum::<Exact>(), any_list().single();
    |p| p.iter().map(|&x| x as f32).product::<f32>() => p.iter().product::<Exact>(), any_list().single();
    |p| p.iter().map(|&x| (x >= 0.0).then_some(x)).sum::<Option<f64>>() => p.iter().map(|&x| (x >= 0.0).then_some(x)).sum::<Option<Exact>>(), any_list();
    |p| p.iter().copied().fold(-INFINITY, f64::max) => p.iter().fold(Exact::from(-INFINITY), |a, &b| a.max(b)), any_list();
    |p| (p.iter().copied().reduce(|a, b| a.min(b)), p.iter().rfold(p[0], |a, &b| a * b)), any_list();
    |p| (p.iter().try_fold(p[0], |a, &b| Some(a + b)), p.iter().try_rfold(p[0], |a, &b| (b > 0.0).then(|| a / b))), any_list();
}

table! { choices:
    |p| (p.iter().copied().max_by(|a, b| a.total_cmp(b)), p.iter().copied().min_by(|a, b| a.total_cmp(b))), any_list();
    |p| p.iter().copied().max_by(|a, b| a.partial_cmp(b).unwrap_or(Ordering::Equal)), any_list();
    |p| (p.iter().copied().max_by_key(|x| *x > 0.0), p.iter().copied().min_by_key(|x| *x > 0.0)), any_list();
    |p| (coarse(p).into_iter().max().map(|it| it.1), coarse(p).into_iter().min().map(|it| it.1)), any_list();
    |p| { let v = coarse(p); [v[0].max(v[3]).1, v[0].min(v[3]).1, v[0].clamp(v[3], v[1]).1, v[2].clamp(v[0], v[3]).1] }, short();
    |p| [cmp::min_by(p[0], p[1], |a, b| a.total_cmp(b)), cmp::max_by(p[0], p[1], |a, b| a.total_cmp(b))], reals(2);
    |p| [cmp::min_by_key(p[0], p[1], |x| *x > 0.0), cmp::max_by_key(p[0], p[1], |x| *x > 0.0)], reals(2);
    |p| { let mut v = p.to_vec(); v.dedup(); v.retain(|x| *x != 1e150); v }, any_list();
    |p| { let mut v = p.to_vec(); v.dedup_by(|a, b| *a > *b); v.dedup_by_key(|x| *x > 0.0); v.retain_mut(|x| *x >= 0.0); v }, any_list();
    |p| { let mut h = BinaryHeap::from(coarse(p)); let top = h.pop().unwrap(); h.push(top); (h.peek().unwrap().1, fine(h.as_slice()), fine(&h.into_sorted_vec())) }, short();
    |p| { let mut h: BinaryHeap<_> = coarse(p).into_iter().collect(); if h.len() == 2 { h.clear() } fine(&h.into_vec()) }, short();
}

table! { sorts:
    |p| { let mut v = p.to_vec(); v.sort_by(|a, b| a.total_cmp(b)); v }, tied();
    |p| { let mut v = p.to_vec(); v.sort_unstable_by(|a, b| a.partial_cmp(b).unwrap()); v }, tied();
    |p| { let mut v = p.to_vec(); v.sort_by_key(|x| *x > 1.0); v.sort_by_cached_key(|x| *x > 2.0); v.sort_unstable_by_key(|x| *x > 3.0); v }, tied();
    |p| { let mut v = coarse(p); v.sort(); v.reverse(); v.sort_unstable(); let middle = v.select_nth_unstable(1).1.1; (middle, fine(&v)) }, short();
    |p| { let mut v = p.to_vec(); *v.select_nth_unstable_by(p.len() / 2, |a, b| a.total_cmp(b)).1 }, tied();
    |p| { let mut v = p.to_vec(); *v.select_nth_unstable_by_key(p.len() / 2, |x| *x > 1.0).1 }, tied();
}

table! { slices_and_vectors:
    // SAFETY: the vector has at least one element.
    |p| { let mut v = [p, &[p[0]]].concat(); unsafe { *v.get_unchecked_mut(0) = v[v.len() / 2]; v.get_unchecked(1..).to_vec() } }, short();
    |p| (p.first().copied(), p.last().copied(), p.get(2).copied()), short();
    |p| (p.split_first().map(|it| it.1.to_owned()), p.split_last().map(|it| *it.0), p.split_at_checked(2).map(|it| it.1.repeat(2))), short();
    |p| (p.first_chunk::<2>().copied(), p.last_chunk::<0>().copied(), p.as_chunks::<2>().0.as_flattened().to_vec()), short();
    |p| { let (a, b) = p.split_at(p.len() / 2); [b, &[], a].concat() }, short();
    |p| { let mut v = p.to_vec(); v.rotate_left(p.len() / 2); v.reverse(); v.rotate_right(p.len()); v.copy_within(p.len() / 2.., 0); v }, short();
    |p| { let (mut v, mut w) = (p.to_vec(), p.to_vec()); w.reverse(); v.swap_with_slice(&mut w); w.copy_from_slice(&v); v.clone_from_slice(p); (v, w) }, short();
    |p| { let mut v = p.to_vec(); v[2..].fill(p[0]); v[..1].fill_with(|| p[1]); v.swap(0, p.len() - 1); v }, short();
    |p| { let mut v = p.to_vec(); let [a, b] = v.get_disjoint_mut([0, 2]).unwrap(); mem::swap(a, b); let old = mem::replace(&mut v[1], p[0]); (mem::take(&mut v), old) }, short();
    |p| { let mut m = [[p[0], p[1]]]; m.as_flattened_mut().reverse(); *m[0].each_mut()[0] = *m[0].each_ref()[1]; (m.map(|row| row[0]), Vec::from(m).into_flattened()) }, short();
    |p| (array::from_fn::<_, 2, _>(|i| p[i]), slice::from_ref(&p[0]).to_vec(), std::hint::black_box(std::convert::identity(p[0]))), short();
    |p| { let mut v = Vec::with_capacity(1); v.extend_from_slice(p); v.extend_from_within(..); let mut w = v.split_off(p.len() / 2); w.append(&mut v); w.truncate(7); (w.pop(), w.pop_if(|_| true), w) }, short();
    |p| { let mut v = p.to_vec(); v.insert(1, p[0]); v.push(p[0]); let gone = (v.remove(0), v.swap_remove(1)); v.resize(5, p[0]); v.resize_with(6, || p[0]); (gone, v) }, short();
    |p| { let mut v = p.to_vec(); v.reserve(9); v.reserve_exact(9); v.shrink_to(1); v.shrink_to_fit(); v.as_mut_slice().reverse(); let w = v.as_slice().to_vec(); v.clear(); (v, w.into_boxed_slice().into_vec()) }, short();
    |p| { let mut v = p.to_vec(); let w: Vec<_> = v.drain(p.len() / 2..).collect(); v.extend(w.iter().rev().copied()); (v, Vec::from_iter(w)) }, short();
    |p| { let mut c = Cow::from(p); c.to_mut().reverse(); let pair: Result<[_; 2], _> = p.try_into(); (c.into_owned(), pair.ok()) }, short();
    |p| { let mut r = Rc::new(p.to_vec()); let s = r.clone(); Rc::make_mut(&mut r).reverse(); Rc::get_mut(&mut r).unwrap().pop(); (Rc::unwrap_or_clone(s.clone()), Rc::into_inner(s), Rc::try_unwrap(r).ok()) }, short();
    |p| { let mut b = Box::new(p[0]); *b.deref_mut() = p[1]; let r = Rc::new(*b.deref()); let v: Vec<_> = [p[0], *r].into(); (<[_; 2]>::try_from(v).ok(), Rc::ptr_eq(&r, &r).then_some(p[Rc::strong_count(&r)])) }, short();
}

table! { deques_and_maps:
    |p| { let mut m: BTreeMap<_, _> = p.iter().copied().enumerate().collect(); let i = *m.entry(1).key(); if let Entry::Occupied(it) = m.entry(0) { *it.into_mut() = p[i]; } (m.keys().map(|k| m[k]).collect::<Vec<_>>(), m.into_keys().map(|k| p[k]).collect::<Vec<_>>()) }, short();
    |p| { let mut d = VecDeque::from(p.to_vec()); d.rotate_left(p.len() / 2); d.rotate_right(p.len() / 3); let mut e = d.split_off(p.len() / 2); e.append(&mut d); (e.pop_front(), e.pop_back(), Vec::from(e)) }, short();
    |p| { let mut d = VecDeque::new(); for &x in p { d.push_front(x); d.push_back(x); } d.truncate(7); (d.front().copied(), d.back().copied(), (d.remove(1), d.make_contiguous().to_vec())) }, short();
    |p| { let mut d = VecDeque::from(p.to_vec()); d.insert(1, p[0]); d.resize(4, p[1]); *d.front_mut().unwrap() = d[2]; *d.back_mut().unwrap() = d[1]; d.as_mut_slices().0.reverse(); let (a, b) = d.as_slices(); [a, b].concat() }, short();
    |p| { let mut d = VecDeque::from(p.to_vec()); d.range_mut(p.len() / 2..).for_each(|x| *x = p[0]); d.iter_mut().take(1).for_each(|x| *x = p[p.len() - 1]); d.range(..).copied().collect::<Vec<_>>() }, short();
    |p| { let mut m: BTreeMap<_, _> = p.iter().copied().enumerate().collect(); let ends = (m.first_key_value().map(|it| *it.1), m.last_key_value().map(|it| *it.1)); (ends, (m.pop_first().map(|it| it.1), m.pop_last().map(|it| it.1)), m.into_values().collect::<Vec<_>>()) }, short();
    |p| { let mut m = BTreeMap::new(); for (i, &x) in p.iter().enumerate() { m.entry(i % 3).and_modify(|it| *it = x).or_insert(x); m.entry(i + 5).or_insert_with(|| x); } m.entry(4).or_default(); m.values_mut().take(1).for_each(|x| *x = p[0]); m.values().copied().collect::<Vec<_>>() }, short();
    |p| { let mut m = HashMap::new(); for (i, &x) in p.iter().enumerate() { m.insert(i % 3, x); } (m.get_key_value(&2).map(|it| *it.1), m.remove(&0), m.remove_entry(&1).map(|it| it.1)) }, short();
}

table! { options_and_results:
    |p| { let (a, b) = (p.get(2).copied(), p.first().copied()); [a.or(b), a.or_else(|| b), a.xor(b), a.and(b), b.and_then(|_| a), a.filter(|_| true), a.zip(b).unzip().1, Some(a).flatten(), a.inspect(|_| ()).as_ref().cloned()] }, short();
    |p| { let a = p.get(2).copied(); [a.unwrap_or(p[0]), a.unwrap_or_else(|| p[0]), a.unwrap_or_default(), a.map_or(p[0], |x| x), a.map_or_else(|| p[0], |x| x), p.get(1).copied().expect("a second")] }, short();
    |p| { let (mut a, mut b) = (p.get(2).copied(), p.get(3).copied()); let first = [a.take(), b.take_if(|_| true), a.replace(p[0])]; (first, [*a.get_or_insert(p[1]), *b.get_or_insert_with(|| p[1]), *b.insert(p[0]), *a.get_or_insert_default()]) }, short();
    |p| { let mut a = (p.len() != 1).then(|| p.to_vec()); a.as_deref_mut().map(|v| v.reverse()); a.as_mut().map(|v| v.pop()); a.as_deref().map(|v| v.to_vec()) }, short();
    |p| { let r = p.get(2).copied().ok_or(p[0]); let s = p.get(3).copied().ok_or_else(|| p[1]); [r.ok(), r.err(), r.and(s).err(), r.or(s).ok(), s.map_err(|x| x).inspect_err(|_| ()).err(), r.map(Some).transpose().map(|it| it.unwrap_or(p[1]))] }, short();
    |p| { let r = p.get(3).map(|_| 0_u8).ok_or(p[0]); [r.unwrap_err(), r.expect_err("no fourth")] }, short();
}

table! { iterators:
    |p| p.iter().chain(p.iter().rev()).skip(1).step_by(2).take(4).fuse().inspect(|_| ()).cloned().collect::<Vec<_>>(), short();
    |p| p.iter().cycle().zip(0..3).map(|it| *it.0).chain(iter::repeat_n(p, 1).flatten().copied()).collect::<Vec<_>>(), short();
    |p| p.iter().filter(|x| **x != 0.0).skip_while(|x| **x > 0.0).take_while(|x| **x != 1.0).filter_map(|x| Some(*x)).map_while(Some).collect::<Vec<_>>(), short();
    |p| p.windows(2).chain(p.chunks(2)).chain(p.rchunks(3)).chain(p.chunks_exact(4)).flat_map(|part| part.iter().copied()).collect::<Vec<_>>(), short();
    |p| p.iter().scan(None, |last, &x| Some(last.replace(x))).collect::<Vec<_>>(), short();
    |p| { let mut it = p.iter().copied(); [it.next(), it.next_back(), it.by_ref().nth(1), it.nth_back(0), it.last()] }, short();
    |p| [p.iter().copied().find(|x| *x != 0.0), p.iter().copied().rfind(|x| *x != 0.0), p.iter().find_map(|x| Some(*x)), p.iter().try_for_each(|&x| Err(x)).err()], short();
    |p| { let mut it = p.iter().copied().peekable(); let first = it.peek().copied(); it.peek_mut().map(|x| *x = p[p.len() - 1]); [first, it.next_if(|_| true), it.next_if_eq(&p[1])] }, short();
    |p| (p.iter().copied().partition::<Vec<_>, _>(|x| *x > 0.0), p.iter().map(|&x| (x, x)).unzip::<_, _, Vec<_>, Vec<_>>()), short();
}

table! { questions:
    |p| { let (a, r) = (p.get(1).copied(), p.get(1).copied().ok_or(p[0])); [a.is_some(), a.is_none(), a.is_some_and(|x| x > 0.0), a.is_none_or(|x| x > 0.0), r.is_ok(), r.is_err(), r.is_ok_and(|x| x > 0.0), r.is_err_and(|x| x > 0.0)].map(|is| is.then_some(p[0])) }, any_list();
    |p| { let (v, m) = (coarse(p), BTreeMap::from([(p.len(), p[0])])); [v.capacity() >= p.iter().size_hint().0, v.binary_search(&v[0]).is_ok(), m.contains_key(&1)].map(|is| is.then_some(p[0])) }, short();
    |p| [p.is_empty(), p.contains(&p[0]), p.starts_with(&p[..1]), p.ends_with(&p[..1]), p.is_sorted(), p.is_sorted_by(|a, b| a > b), p.is_sorted_by_key(|x| *x > 0.0)].map(|is| if is { p[0] } else { -p[0] }), any_list();
    |p| [p.iter().any(|x| *x > 0.0), p.iter().all(|x| *x > 0.0), p[0].lt(&p[1]), p[0].le(&p[1]), p[0].gt(&p[1]), p[0].ge(&p[1]), p[0].eq(&p[1]), p[0].ne(&p[1])].map(|is| if is { p[0] } else { p[1] }), reals(2);
    |p| [Some(p.partition_point(|x| *x > 0.0)), p.binary_search_by(|x| x.total_cmp(&p[0])).ok(), p.binary_search_by_key(&true, |x| *x > 0.0).ok(), p.iter().position(|x| *x < 0.0), p.iter().rposition(|x| *x < 0.0), Some(p.iter().filter(|x| **x > 0.0).count())].map(|i| i.and_then(|i| p.get(i).copied())), any_list();
}

/// The rest of std's rules give or take no float: those of integers, text, sets, cells and locks.
#[test]
fn every_rule_that_handles_floats_has_a_row() {
    let sources = [
        "array.rs",
        "convert.rs",
        "cow.rs",
        "deque.rs",
        "heap.rs",
        "iterator",
        "map/entry.rs",
        "map/iterate.rs",
        "map/mod.rs",
        "option.rs",
        "pointer.rs",
        "result.rs",
        "slice",
        "vec.rs",
        "vector.rs",
    ];
    let sources = sources.map(|source| format!("rules/{source}"));
    expect_rows(&sources.each_ref().map(String::as_str), &[include_str!("standard_library.rs")]);
}
