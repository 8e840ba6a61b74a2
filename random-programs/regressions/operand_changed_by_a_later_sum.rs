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
        out[i] = y * a
            .iter()
            .map(|t| {
                y += t;
                t * x
            })
            .sum::<f64>();
    }
    y
}
