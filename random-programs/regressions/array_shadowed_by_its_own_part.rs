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
    let v = w.to_vec();
    for i in 0..n {
        let v = &v[i * n..];
        for j in 0..n {
            y += v[j] * a[j];
        }
    }
    for v in v.chunks_exact(n + 1) {
        for j in 0..n {
            y += v[j] * b[j];
        }
    }
    y
}
