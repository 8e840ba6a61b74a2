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
        let u = y;
        let g = move |t: f64| t.sin() * u;
        y *= a[i];
    }
    y
}
