//! Exits, in every position that an expression can have.

use autodiff_runtime::prelude::*;

#[differentiable]
fn labels(x: f64, y: f64) -> f64 {
    let mut s = x;
    'o: for i in 0..4 {
        s *= y;
        'b: {
            for j in 0..3 {
                s = s.sin() + x;
                if i == 1 && j == 1 {
                    continue 'o;
                }
                if i == 2 {
                    break 'b;
                }
                if i == 3 && j == 2 && x > 1.0 {
                    break 'o;
                }
                s += y * if j == 0 { continue } else { s };
            }
            s *= x;
        }
        s += s * y;
    }
    s
}

#[differentiable]
fn shuffled(x: f64, y: f64) -> Option<f64> {
    let mut a = [x, y, x * y];
    let ks = [Some(2usize), Some(0), if x > 1.0 { Some(1) } else { None }];
    for k in ks {
        a[k?] = a[0] * a[1] + x;
        let Some(j) = k.filter(|&j| j > 0) else {
            a[1] *= y;
            continue;
        };
        a[j] *= a[j - 1];
    }
    Some(a[0] * a[1] * a[2])
}

#[differentiable]
fn question_marks_in_indices(x: f64, y: f64) -> f64 {
    match shuffled(x, y) {
        Some(v) if v > x => v * y,
        Some(v) => v,
        None => x * y,
    }
}

#[differentiable]
fn conditions_with_effects(x: f64, y: f64) -> f64 {
    let mut st = vec![x, y, x * y];
    let mut s = x;
    let mut n = 0;
    while let Some(t) = st.pop()
        && {
            s *= y;
            n < 5
        }
    {
        n += 1;
        if n % 2 == 0 || {
            s += t;
            s > 100.0
        } {
            st.push(s.sin());
        }
    }
    let mut k = y;
    while {
        k *= x;
        n += 1;
        n < 9
    } {
        s += k;
    }
    s
}

#[differentiable]
fn returns_from_closures(x: f64, y: f64) -> f64 {
    let k = x * y;
    let g = |t: f64| {
        let mut s = t;
        for i in 0..4 {
            if i == 2 && t > 1.0 {
                return s * k;
            }
            s = (s * k).sin() + t;
        }
        s
    };
    let mut c = x;
    let mut h = |t: f64| {
        for _ in 0..2 {
            c = c * g(t) + y;
        }
        c
    };
    let a = h(x);
    let b = (0..3).map(|i| g(a * i as f64)).filter(|t| *t != 7.0).map(|t| t * k).sum::<f64>();
    a + b * h(y)
}

#[differentiable]
fn product(xs: &[f64], k: f64) -> Option<f64> {
    let m = k * xs.iter().fold(*xs.first()?, |a, b| a * b);
    if m < 0.0 {
        return None;
    }
    Some(m)
}

#[differentiable]
fn a_question_mark_before_a_fold(x: f64, y: f64) -> f64 {
    let v = if x > 1.0 { vec![x, y] } else { vec![] };
    product(&v, y).unwrap_or(x * y)
}

#[differentiable]
fn a_continue_before_a_fold(x: f64, y: f64) -> f64 {
    let mut s = x;
    for i in 0..2 {
        s = (0..2).fold(if i == 1 { continue } else { s }, |a, _| a * y);
        if s > 100.0 {
            break;
        }
    }
    s
}
macro_rules! stop_if {
    ($c:expr) => {
        if $c {
            continue;
        }
    };
}

#[differentiable]
fn a_continue_inside_a_macro(x: f64, y: f64) -> f64 {
    let mut s = x;
    let mut i = 0;
    loop {
        i += 1;
        stop_if!(i == 1);
        s += y;
        break s;
    }
}

#[differentiable]
fn an_assertion_in_a_loop(x: f64, y: f64) -> f64 {
    let mut s = x;
    let mut n = 0;
    while n < 4 {
        assert!(s.is_finite(), "step {n}");
        s = (s * y).sin() + x;
        n += 1;
    }
    s
}

#[differentiable]
fn an_exit_in_the_last_term(x: f64, y: f64) -> f64 {
    x * x - y + if x > 1.0 { return y * y } else { y }
}

cases! {
    an_exit_in_the_last_term
    labels
    question_marks_in_indices
    conditions_with_effects
    returns_from_closures
    a_question_mark_before_a_fold
    a_continue_before_a_fold
    a_continue_inside_a_macro
    an_assertion_in_a_loop
}
