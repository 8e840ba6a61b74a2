use autodiff_runtime::prelude::*;
use std::ops::ControlFlow::{self, Break, Continue};

#[differentiable]
fn positive(x: f64) -> Option<f64> {
    (x > 0.0).then_some(x * x)
}

/// Both variants vary.
#[differentiable]
fn signed(x: f64) -> Result<f64, (f32, f64)> {
    if x > 0.0 { Ok(x * x) } else { Err((1.0, 3.0 * x)) }
}

#[differentiable]
fn sum_of_options(a: f64, b: f64) -> Option<f64> {
    Some(positive(a)? + positive(b)?)
}

#[differentiable]
fn sum_of_results(a: f64, b: f64) -> Result<[f64; 1], (f32, f64)> {
    Ok([signed(a)? + signed(b)?])
}

#[differentiable]
fn converted_error(x: f64) -> Result<f64, String> {
    Ok(positive(x).ok_or("negative")? * x)
}

moves! {
    unwrap(v, x) { vec![Some(x).unwrap(), v.pop().expect("five"), v.first().cloned().unwrap()] }
    take(v, x) { let mut o = Some(x); v.push(o.take().unwrap()); v.push(o.unwrap_or(v[0].clone())); v }
    replace(v, x) { let mut o = v.pop(); v[0] = o.replace(x).unwrap(); v[1] = o.unwrap(); v }
    insert(v, x) { let mut o = None; *o.insert(v[0].clone()) = x; v[1] = o.unwrap(); v }
    get_or_insert(v, x) { let mut o = None; v[0] = o.get_or_insert(x).clone(); v[1] = o.get_or_insert_with(|| v[2].clone()).clone(); v }
    get_or_insert_default(v, x) { let mut o: Option<Vec<T>> = None; o.get_or_insert_default().push(x); o.unwrap_or_default() }
    as_mut(v, x) { let mut o = v.pop(); v[0] = o.as_ref().unwrap().clone(); *o.as_mut().unwrap() = x; [&v[..], o.as_slice()].concat() }
    as_deref(v, x) { let mut o = Some(v); o.as_deref_mut().unwrap()[1] = x; o.as_deref().unwrap().to_vec() }
    zip(v, x) { let (a, b) = v.pop().zip(Some(x)).unzip(); vec![b.unwrap(), a.unwrap()] }
    result_as_mut(v, x) { let mut r: Result<Vec<T>, u8> = Ok(v); r.as_mut().unwrap().push(x); r.as_ref().cloned().unwrap() }
}

cases! {
    question_mark_on_option(p) -> [Option<f64>; 2] { [sum_of_options(p[0], p[2]), sum_of_options(p[0], p[1])] }
    question_mark_on_result(p) -> [Result<[f64; 1], (f32, f64)>; 2] { [sum_of_results(p[0], p[2]), sum_of_results(p[0], p[1])] }
    question_mark_converts(p) -> f64 { converted_error(p[0]).unwrap() + converted_error(p[1]).unwrap_err().len() as f64 }
    queries(p) -> f64 { let o = positive(p[0]); if o.is_some() && !o.is_none() && o.is_some_and(|x| x > 0.1) && o.is_none_or(|x| x < 9.0) { p[0] } else { 0.0 } }
    defaults(p) -> [f64; 3] { let o = positive(p[1]); [o.unwrap_or(p[2]), o.unwrap_or_else(|| p[3] * p[4]), o.unwrap_or_default()] }
    map(p) -> [Option<f64>; 2] { [positive(p[0]).map(|x| x * p[1]), positive(p[2]).map(f64::sqrt)] }
    map_or(p) -> [[f64; 2]; 2] { [p[0], p[1]].map(|e| [positive(e).map_or(p[2], |x| x * p[3]), positive(e).map_or_else(|| p[4], |x| -x)]) }
    inspect(p) -> [f64; 2] { let mut seen = 0.0; let kept = positive(p[0]).inspect(|x| seen = *x).unwrap(); [kept, seen] }
    filter(p) -> [Option<f64>; 2] { [p[0], p[2]].map(|e| positive(e).filter(|x| *x > 1.0)) }
    ok_or(p) -> [[Result<f64, f64>; 2]; 2] { [p[0], p[1]].map(|e| [positive(e).ok_or(p[2]), positive(e).ok_or_else(|| p[3])]) }
    and(p) -> [[Option<f64>; 2]; 2] { [p[0], p[1]].map(|e| [positive(e).and(Some(p[2])), positive(e).and_then(positive)]) }
    or(p) -> [[Option<f64>; 3]; 2] { [p[0], p[1]].map(|e| [positive(e).or(Some(p[2])), positive(e).or_else(|| Some(p[3])), positive(e).xor(Some(p[4]))]) }
    predicate_that_writes(p) -> Option<f64> { let mut o = Some(p[0]); let _ = o.as_mut().is_some_and(|x| { *x = p[1]; true }); o }
    take_if(p) -> [Option<f64>; 2] { let mut o = Some(p[0]); [o.take_if(|x| { *x *= p[1]; false }), o.take_if(|x| *x < 0.0)] }
    copied(p) -> [Option<f64>; 2] { let mut v = p.to_vec(); [p.get(2).copied(), v.last_mut().copied()] }
    flatten(p) -> Option<f64> { Some(positive(p[0])).flatten() }
    transpose(p) -> [Option<Result<f64, (f32, f64)>>; 2] { [p[0], p[1]].map(|e| Some(signed(e)).transpose().transpose()) }

    result_queries(p) -> f64 { let r = signed(p[0]); if r.is_ok() && !r.is_err() && r.is_ok_and(|x| x > 0.1) && !r.is_err_and(|e| e.1 < 0.0) { p[0] } else { 0.0 } }
    result_sides(p) -> [(Option<f64>, Option<(f32, f64)>); 2] { [p[0], p[1]].map(|e| (signed(e).ok(), signed(e).err())) }
    result_unwrap(p) -> [f64; 3] { [signed(p[0]).expect("positive"), signed(p[1]).expect_err("negative").1, signed(p[2]).as_ref().copied().unwrap()] }
    result_defaults(p) -> [[f64; 3]; 2] { [p[0], p[1]].map(|e| [signed(e).unwrap_or(p[2]), signed(e).unwrap_or_else(|e| e.1), signed(e).unwrap_or_default()]) }
    result_map(p) -> [Result<f64, f64>; 2] { [p[0], p[1]].map(|e| signed(e).map(|x| x * p[2]).map_err(|e| e.1 * p[3])) }
    result_map_or(p) -> [[f64; 2]; 2] { [p[0], p[1]].map(|e| [signed(e).map_or(p[2], |x| -x), signed(e).map_or_else(|e| e.1, |x| x * p[3])]) }
    result_inspect(p) -> f64 { let mut seen = 0.0; for e in [p[0], p[1]] { let _ = signed(e).inspect(|x| seen += x).inspect_err(|e| seen += e.1); } seen }
    result_and(p) -> [[Result<f64, (f32, f64)>; 2]; 2] { [p[0], p[1]].map(|e| [signed(e).and(signed(p[2])), signed(e).and_then(signed)]) }
    result_or(p) -> [[Result<f64, (f32, f64)>; 2]; 2] { [p[0], p[1]].map(|e| [signed(e).or(signed(p[4])), signed(e).or_else(|e| signed(-e.1))]) }
    iter(p) -> [f64; 2] { [p[0], p[1]].map(|e| positive(e).iter().chain(signed(e).iter()).map(|x| x * p[2]).sum()) }
    iter_mut(p) -> [f64; 2] { let (mut a, mut b) = (Some(p[0]), signed(p[2])); for x in a.iter_mut().chain(b.iter_mut()) { *x *= p[3]; } [a.unwrap(), b.unwrap()] }
    control_flow(p) -> [f64; 2] { [p[0], p[2]].map(|e| match doubled_twice(e) { Break(x) => x * p[3], Continue(x) => x * p[4] }) }
    control_flow_fold(p) -> [Option<f64>; 2] { let run = |n| p[..n].iter().try_fold(0.0, |sum: f64, e| doubled(sum + e)); [run(8).break_value(), run(2).continue_value()] }
}

#[differentiable]
fn doubled(x: f64) -> ControlFlow<f64, f64> {
    if x > 2.8 { Break(x * x) } else { Continue(2.0 * x) }
}

#[differentiable]
fn doubled_twice(x: f64) -> ControlFlow<f64, f64> {
    doubled(doubled(x)?)
}

#[differentiable]
mod failures {
    #[derive(Debug)]
    pub struct Negative(pub f64);

    impl std::fmt::Display for Negative {
        fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
            write!(out, "{} is negative", self.0)
        }
    }

    impl std::error::Error for Negative {}

    pub struct Penalty(pub f64);

    impl From<Negative> for Penalty {
        fn from(error: Negative) -> Self {
            Self(error.0 * error.0)
        }
    }

    fn root(x: f64) -> Result<f64, Negative> {
        if x < 0.0 { Err(Negative(x)) } else { Ok(x.sqrt()) }
    }

    pub fn penalised(x: f64) -> Result<f64, Penalty> {
        Ok(root(x)?)
    }

    pub fn reported(x: f64) -> Result<f64, Box<dyn std::error::Error>> {
        Ok(root(x)?)
    }
}

#[test]
fn a_varying_error_is_converted_by_a_marked_from() {
    assert_eq!(gradient!(|x: f64| failures::penalised(x).unwrap_or_else(|penalty| penalty.0), -3.0), -6.0);
}

#[test]
fn a_varying_error_may_be_boxed() {
    assert_eq!(gradient!(|x: f64| failures::reported(x).unwrap_or(2.0 * x), -3.0), 2.0);
    assert_eq!(jvp!(failures::reported, -3.0 => 1.0).0.unwrap_err().to_string(), "-3 is negative");
}

#[test]
#[should_panic(expected = "without_derivative")]
fn a_varying_error_is_not_converted() {
    #[differentiable]
    fn widened(x: f32) -> Result<f64, f64> {
        Err::<f64, f32>(x)?;
        Ok(0.0)
    }
    let _ = jvp!(widened, 1.0 => 1.0);
}

#[test]
#[should_panic(expected = "without_derivative")]
fn a_store_through_an_unforeseen_borrow_is_refused() {
    #[differentiable]
    fn stored(x: f64) -> f64 {
        let mut list = None;
        list.insert(vec![1.0]).push(x);
        list.unwrap()[1]
    }
    let _ = gradient!(stored, 1.0);
}
