#[differentiable]
pub fn f(
    x: f64,
    mut y: f64,
    a: &[f64],
    b: &[f64],
    w: &[f64],
    m: &[Vec<f64>],
    out: &mut [f64],
    #[no_derivative] c: &[f64],
    n: usize,
    k: usize,
) -> f64 {
    let mut v = a.to_vec();
    let r = &mut v[..];
    for t in r {
        *t *= *t * x;
    }
    let q = &mut v[..];
    for (s, t) in a.iter().zip(q) {
        y += s * *t;
    }
    y
}
