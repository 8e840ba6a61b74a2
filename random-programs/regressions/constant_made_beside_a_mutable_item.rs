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
    for (s, &t) in out.iter_mut().zip(a.iter()) {
        *s *= without_derivative(t) + without_derivative(s.sin()) * x;
    }
    y
}
