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
    let v = a.to_vec();
    for t in v {
        y += t * t;
    }
    let u = b.to_vec();
    for (s, t) in a.iter().zip(u) {
        y += s * t;
    }
    y
}
