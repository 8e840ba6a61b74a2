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
    for i in 0..n {
        y *= if a[i] > 0.0 { b[i] } else { a[(i + 1) % n] };
        y += a[i / 2] * (if b[i] > 0.0 { x } else { y });
    }
    y * (0..n).map(|i| a[i / 2]).sum::<f64>()
}
