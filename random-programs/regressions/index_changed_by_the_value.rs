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
    let mut p: usize = 0;
    for i in 0..n {
        out[p % n] += a[i]
            * ({
                p += 1;
                2.0
            });
        let q = p;
        y += w[q]
            * w[({
                p += 1;
                p
            })];
    }
    y
}
