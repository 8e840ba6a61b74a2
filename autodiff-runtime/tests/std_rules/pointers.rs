use autodiff_runtime::prelude::*;
use std::ops::{Deref, DerefMut};
use std::rc::Rc;
use std::sync::Arc;

moves! {
    boxed(v, x) { let mut b = Box::new(v[0].clone()); v[1] = b.as_ref().clone(); *b.as_mut() = x; v[2] = *b; v }
    boxed_vector(v, x) { let mut b = Box::new(v); b.push(x); *b }
    shared(v, x) { let (a, b) = (Rc::new(x), Arc::new(v)); let c = a.clone(); vec![a.as_ref().clone(), b[1].clone(), (*c).clone()] }
    deref(v, x) { v.deref_mut()[1] = x; Rc::new(v).deref().clone() }
    unwrap_or_clone(v, x) { let a = Rc::new(v); let mut w = Rc::unwrap_or_clone(a.clone()); w[0] = x; [w, Rc::unwrap_or_clone(a)].concat() }
    try_unwrap(v, x) { let a = Arc::new(v); let b = Arc::try_unwrap(a.clone()).err().unwrap(); drop(a); let mut w = Arc::into_inner(b).unwrap(); w.push(x); w }
}

cases! {
    counts(p) -> f64 { let a = Rc::new(p[0]); let b = Rc::clone(&a); if Rc::ptr_eq(&a, &b) { *b * Rc::strong_count(&a) as f64 } else { 0.0 } }
}

#[test]
fn an_unwrapped_argument_may_be_written() {
    #[differentiable]
    fn product(shared: Rc<Vec<f64>>) -> f64 {
        let mut v = Rc::try_unwrap(shared).unwrap();
        let first = v[0];
        v[0] = v[1] * v[1];
        first * v[0]
    }
    assert_eq!(gradient!(product, Rc::new(vec![2.0, 3.0])), [9.0, 12.0]);
}
