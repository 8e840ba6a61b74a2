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
    for i in (0..n).take(usize::MAX) {
        y += a[i] * x;
    }
    for (i, j) in (0..usize::MAX).zip(0..n) {
        y += a[i] * b[j];
    }
    for (i, t) in a.iter().take(usize::MAX).enumerate().rev() {
        y = y * t + b[i];
    }
    y
}
