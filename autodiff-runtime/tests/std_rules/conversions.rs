use autodiff_runtime::prelude::*;
use std::rc::Rc;
use std::sync::Arc;

moves! {
    reflexive(v, x) { v[0] = T::from(x); v.into() }
    from_an_array(v, x) { Vec::from([x, v[1].clone()]) }
    from_slices(v, x) { v[1] = x; let a = Vec::from(&mut v[..2]); [a, Vec::from(&v[1..]), Vec::from(&[v[1].clone()])].concat() }
    to_a_box(v, x) { let mut b: Box<[T]> = v.into(); b[1] = x; b.into() }
    array_to_pointers(v, x) { let a = [x, v[1].clone()]; [&Box::<[T]>::from(a.clone())[..], &Rc::<[T]>::from(a.clone())[..], &Arc::<[T]>::from(a)[..]].concat() }
    slice_to_pointers(v, x) { v[1] = x; [&Box::<[T]>::from(&v[1..])[..], &Rc::<[T]>::from(&v[..2])[..], &Arc::<[T]>::from(&v[..])[..]].concat() }
    vector_to_pointers(v, x) { v[1] = x; [&Rc::<[T]>::from(v.clone())[..], &Arc::<[T]>::from(v.into_boxed_slice())[..]].concat() }
    to_an_option(v, x) { let o: Option<T> = x.into(); v[0] = o.unwrap(); v }
    pairs(v, x) { let (a, b): (T, T) = [x, v[0].clone()].into(); <[T; 2]>::from((b, a)).to_vec() }
    triples(v, x) { let (a, b, c): (T, T, T) = [x, v[0].clone(), v[1].clone()].into(); <[T; 3]>::from((b, c, a)).to_vec() }
    to_an_array_reference(v, x) { <&mut [T; 2]>::try_from(&mut v[1..3]).unwrap()[1] = x; <&[T; 3]>::try_from(&v[2..]).unwrap().to_vec() }
    vector_to_an_array(v, x) { v[2] = x; let v = <[T; 4]>::try_from(v).err().unwrap(); <[T; 5]>::try_from(v).ok().unwrap().to_vec() }
    views(v, x) { let all: &mut [T] = v.as_mut(); all[1] = x; let all: &[T] = v.as_ref(); all.to_vec() }
}

cases! {
    widening(p) -> [f64; 2] { let narrow = p[0] as f32; [f64::from(narrow * narrow), narrow.into()] }
    slice_to_an_array(p) -> [f64; 3] { assert!(<[f64; 2]>::try_from(p).is_err()); p[2..5].try_into().unwrap() }
    integers(p) -> f64 { let s = (3_u8, p[0]); f64::from(s.0) * s.1 * p[usize::from(s.0)] + p[usize::try_from(i32::from(s.0)).unwrap()] }
    strings(p) -> f64 { let s = ("ab", p[0]); let owned: String = s.0.into(); s.1 * owned.len() as f64 }
}

cases! {
    from_by_the_name_of_its_trait(p) -> Vec<Option<f64>> { p.iter().copied().map(From::from).collect() }
    as_ref_by_the_name_of_its_trait(p) -> Vec<f64> { [p.to_vec(), p[3..].to_vec()].iter().map(AsRef::as_ref).map(|row: &[f64]| row[1]).collect() }
}
