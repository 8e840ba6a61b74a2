use autodiff_runtime::prelude::*;
use std::collections::{BTreeSet, HashSet};
use std::rc::Rc;

fn unmarked(indices: Vec<usize>) -> f64 {
    indices.len() as f64
}

cases! { items |p|
    constants_first: [1.0, 2.0].into_iter().chain(p.iter().copied().filter(|&x| x > 0.0));
    constants_last: p.iter().copied().chain([1.0, 2.0]);
    rows: p.chunks(2).map(|c| c.iter().map(|x| x * c[0]).collect()).collect::<Vec<Vec<f64>>>().into_iter().flatten();
    references: p.iter().rev().collect::<Vec<&f64>>().into_iter().copied();
    shared_slice: p.iter().map(|x| x * x).collect::<Rc<[f64]>>().iter().copied();
    option: p.iter().map(|x| Some(x * x)).collect::<Option<Vec<_>>>().unwrap().into_iter();
    result: p.iter().map(|x| Ok(x * x)).collect::<Result<Vec<_>, ()>>().unwrap().into_iter();
    pair: { let (a, b): (Vec<_>, Vec<_>) = p.iter().map(|&x| (x * x, x)).collect(); a.into_iter().chain(b) };
    unzip: { let (a, b): (Vec<usize>, Vec<f64>) = p.iter().copied().enumerate().unzip(); b.into_iter().skip(a[1]) };
    partition: { let (a, b): (Vec<f64>, Vec<f64>) = p.iter().partition(|x| **x < 0.0); a.into_iter().chain(b) };
    from_iter: Vec::from_iter(p.iter().map(|x| x * x)).into_iter();
    extend: { let mut v = vec![1.0, 2.0]; v.extend(p.iter().map(|x| x * x)); v.into_iter() };
    extend_with_references: { let mut v = vec![p[0]]; v.extend(&p[2..]); v.into_iter() };
    extend_with_constants: { let mut v = p.to_vec(); v.truncate(2); v.extend((0..6).map(f64::from)); v.into_iter() };
    drain: { let mut v = p.to_vec(); let gap: Vec<_> = v.drain(1..3).collect(); v.into_iter().chain(gap) };
    drain_dropped_unused: { let mut v = p.to_vec(); v.drain(..2); v.push(p[0]); v.into_iter() };
}

cases! { values |p|
    failure: p.iter().map(|&x| if x < 2.0 { Ok(x) } else { Err(x * x) }).collect::<Result<Vec<_>, _>>().unwrap_err();
    string: p[p.iter().map(|&x| if x > 0.0 { "+" } else { "" }).collect::<String>().len()];
    ordered_set: p[p.iter().map(|&x| x as i32).collect::<BTreeSet<_>>().len()];
    hashed_set: p[p.iter().map(|&x| x as i32).collect::<HashSet<_>>().len()];
    indices_stay_constant: p[0] * unmarked(p.iter().enumerate().map(|(i, _)| i).collect());
}
