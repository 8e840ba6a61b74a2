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
    let g = |t: f64| apply(|u| u * t, x) * ignore(&t, x);
    g(y)
}

#[differentiable]
fn apply(function: impl Fn(f64) -> f64, x: f64) -> f64 {
    function(x)
}

#[differentiable]
fn ignore<T>(_: T, x: f64) -> f64 {
    x
}
