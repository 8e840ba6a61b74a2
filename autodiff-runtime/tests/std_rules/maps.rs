use autodiff_runtime::prelude::*;
use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::hash::{Hash, Hasher};

macro_rules! for_each_map {
    ($($module:ident: $Map:ident),*) => {$(
        mod $module {
            use autodiff_runtime::prelude::*;
            use std::collections::$module::{$Map as Map, Entry};

            #[differentiable]
            fn numbered<T>(v: Vec<T>) -> Map<usize, T> {
                v.into_iter().enumerate().collect()
            }

            #[differentiable]
            fn in_order<T>(map: Map<usize, T>) -> Vec<T> {
                let mut pairs: Vec<_> = map.into_iter().collect();
                pairs.sort_by_key(|pair| pair.0);
                pairs.into_iter().map(|pair| pair.1).collect()
            }

            moves! {
                insert(v, x) { let mut m = numbered(v); let old = m.insert(1, x).unwrap(); m.insert(9, old); in_order(m) }
                get(v, x) { let mut m = numbered(v); *m.get_mut(&1).unwrap() = x; vec![m[&1].clone(), m.get(&2).unwrap().clone(), m.get_key_value(&3).unwrap().1.clone()] }
                remove(v, x) { let mut m = numbered(v); let (a, b) = (m.remove(&1), m.remove_entry(&2)); m.extend([(2, a.unwrap()), (7, b.unwrap().1), (1, x)]); in_order(m) }
                clear(v, x) { let mut m = numbered(v.clone()); m.clear(); m.insert(1, x); m.insert(0, v[3].clone()); in_order(m) }
                retain(v, x) { let mut m = numbered(v); m.retain(|&k, e| { if k == 2 { *e = x.clone(); } k % 2 == 0 }); m.insert(1, x); in_order(m) }
                or_insert(v, x) { let mut m = numbered(v); m.entry(1).or_insert(x.clone()); m.entry(8).or_insert_with(|| x.clone()); in_order(m) }
                and_modify(v, x) { let mut m = numbered(v); m.entry(1).and_modify(|e| *e = x.clone()).or_insert(x); in_order(m) }
                iter_mut(v, x) { let mut m = numbered(v); for (&k, e) in &mut m { if k == 1 { *e = x.clone(); } } for (&k, e) in m.iter_mut() { if k == 3 { *e = x.clone(); } } in_order(m) }
                clone(v, x) { let m = numbered(v); let mut copy = m.clone(); copy.insert(1, x); [in_order(copy), in_order(m)].concat() }
            }

            cases! {
                totals(p) -> Map<bool, f64> { let mut m = Map::new(); for &x in p { *m.entry(x > 0.0).or_insert(0.0) += x * x; } m }
                groups(p) -> Map<usize, Vec<f64>> { let mut m: Map<usize, Vec<f64>> = Map::new(); for i in 0..8 { m.entry(i % 3).or_default().push(p[i]); } m }
                entries(p) -> Map<usize, f64> {
                    let mut m = Map::from([(0, 1.0), (5, p[7])]);
                    for i in 0..8 {
                        match m.entry(i % 3) {
                            Entry::Occupied(e) if i == 4 => { let old = e.remove(); m.insert(9, old); }
                            Entry::Occupied(mut e) => { let old = e.insert(e.get() + p[i]); *e.get_mut() += old; *e.into_mut() *= 2.0; }
                            Entry::Vacant(e) => *e.insert(p[i]) += p[0],
                        }
                    }
                    m
                }
                borrowed_keys(p) -> f64 { let text = String::from("a b"); let m: Map<&str, f64> = text.split(' ').zip(p.iter().copied()).collect(); m["a"] * m["b"] }
                owned_keys(p) -> f64 { let m = Map::from([("a".to_owned(), p[0])]); if m.contains_key("a") { m["a"] * m.len() as f64 } else { 0.0 } }
                values(p) -> f64 { let mut m = numbered(p.to_vec()); m.values_mut().for_each(|e| *e *= p[0]); m.values().sum::<f64>() + m.into_values().sum::<f64>() }
                keys(p) -> f64 { let m = numbered(p.to_vec()); m.keys().map(|&k| m[&k] * k as f64).sum::<f64>() + m.into_keys().map(|k| p[k]).sum::<f64>() }
                pairs(p) -> f64 { let m = numbered(p.to_vec()); let mut sum: f64 = m.iter().map(|(&k, e)| e * k as f64).sum(); for (_, e) in &m { sum += e * e; } sum }
                constant_at_first(p) -> Map<usize, f64> { let mut m = numbered(vec![1.0, 2.0]); m.values_mut().for_each(|e| *e *= p[0]); m }
            }

            #[test]
            fn is_an_argument() {
                #[differentiable]
                fn product(m: &Map<String, Vec<f64>>) -> f64 {
                    m["b"][0] * m["a"][1]
                }
                let m = Map::from([("b".to_owned(), vec![2.0]), ("a".to_owned(), vec![3.0, 5.0])]);
                assert_eq!(gradient!(product, &m).to_flat(), [0.0, 2.0, 5.0]);
                assert_eq!(jvp!(product, &m => m.clone()).1, 20.0);
            }
        }
    )*};
}
for_each_map!(hash_map: HashMap, btree_map: BTreeMap);

#[differentiable]
fn sorted(p: &[f64]) -> BTreeMap<usize, f64> {
    p.iter().copied().enumerate().collect()
}

cases! {
    ends(p) -> [f64; 4] { let mut m = sorted(p); [m.pop_first().unwrap().1, m.pop_last().unwrap().1, *m.first_key_value().unwrap().1, *m.last_key_value().unwrap().1] }
    range(p) -> f64 { let mut m = sorted(p); m.range_mut(2..4).for_each(|(_, e)| *e *= p[0]); *m.range(..4).next_back().unwrap().1 }
    drain(p) -> f64 { let mut m = HashMap::from([(1, p[0]), (2, p[1])]); let sum: f64 = m.drain().map(|(k, e)| e * f64::from(k)).sum(); m.insert(1, p[2]); sum * m[&1] }
    hash_set(p) -> f64 { let mut s = (HashSet::new(), p); s.0.insert(2_usize); if s.0.contains(&2) { s.0.iter().map(|&i| s.1[i]).sum() } else { 0.0 } }
    btree_set(p) -> f64 { let mut s = (BTreeSet::from([4, 1]), p); s.0.remove(&1); s.1[s.0.pop_first().unwrap()] }
}

#[test]
#[should_panic(expected = "their `Hash` ignores the difference")]
fn keys_that_hash_alike_are_refused() {
    #[derive(PartialEq, Eq)]
    struct Careless(u8);

    impl Hash for Careless {
        fn hash<H: Hasher>(&self, _: &mut H) {}
    }

    #[differentiable]
    fn first(x: f64) -> f64 {
        HashMap::from([(Careless(0), x), (Careless(1), 2.0 * x)])[&Careless(0)]
    }
    let _ = gradient!(first, 1.0);
}

/// Two are equal if their names are, whatever their prices.
#[derive(Clone, Copy, Debug, Differentiable)]
struct Asset {
    name: char,
    price: f64,
}

impl PartialEq for Asset {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name
    }
}

impl Eq for Asset {}

impl PartialOrd for Asset {
    fn partial_cmp(&self, other: &Self) -> Option<std::cmp::Ordering> {
        Some(self.cmp(other))
    }
}

impl Ord for Asset {
    fn cmp(&self, other: &Self) -> std::cmp::Ordering {
        self.name.cmp(&other.name)
    }
}

impl Hash for Asset {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.name.hash(state)
    }
}

#[differentiable]
fn holding(pair: &[f64]) -> (Asset, f64) {
    (Asset { name: 'a', price: pair[0] }, pair[1])
}

cases! {
    a_tree_collects_the_key_that_std_does(p) -> f64 { let m: BTreeMap<_, _> = p.chunks(2).map(holding).collect(); m.iter().map(|(k, n)| k.price * n).sum() }
    a_tree_from_an_array_does_too(p) -> f64 { BTreeMap::from([holding(p), holding(&p[2..])]).iter().map(|(k, n)| k.price * n).sum() }
    a_table_collects_the_key_that_std_does(p) -> f64 { let m: HashMap<_, _> = p.chunks(2).map(holding).collect(); m.iter().map(|(k, n)| k.price * n).sum() }
}
