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
    let (s, u) = a
        .iter()
        .enumerate()
        .fold((0.5_f64, 1.0_f64), |(s, u), (i, &t)| (b[i / 2], if t > 0.0 { s * u } else { u * t }));
    s * u
}
