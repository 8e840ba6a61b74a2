//! Photometric error of a shifted patch: f32 bilinear sampling, f64 accumulation.

use autodiff_runtime::prelude::*;

const WIDTH: usize = 4;
static IMAGE: [u8; 16] = [1, 3, 4, 2, 5, 9, 7, 3, 2, 8, 6, 1, 0, 4, 5, 7];
const TEMPLATE: [[f32; 2]; 2] = [[0.5, 1.25], [0.75, 1.0]];

fn texel(x: usize, y: usize) -> f32 {
    IMAGE[y.min(WIDTH - 1) * WIDTH + x.min(WIDTH - 1)] as f32 / 8.0
}

#[differentiable]
fn lerp(a: f32, b: f32, t: f32) -> f32 {
    (b - a).mul_add(t, a)
}

#[differentiable]
fn sample(u: f32, v: f32) -> f32 {
    let u = u.clamp(0.0, (WIDTH - 1) as f32);
    let v = v.clamp(0.0, (WIDTH - 1) as f32);
    let (x, y) = (u.floor() as usize, v as usize);
    let top = lerp(texel(x, y), texel(x + 1, y), u.fract());
    let bottom = lerp(texel(x, y + 1), texel(x + 1, y + 1), u.fract());
    lerp(top, bottom, v - y as f32)
}

// Every value has few significant bits, so f32 rounding does not disturb finite differences.
#[differentiable]
fn objective(p: &[f64]) -> f64 {
    let (dx, dy, gain, bias) = (p[0] as f32, p[1] as f32, p[2] as f32, p[3] as f32);
    let mut error = 0.0_f64;
    for row in 0..2 {
        for col in 0..2 {
            let predicted = gain * sample(col as f32 + dx, row as f32 + dy) + bias;
            error += f64::from(predicted - TEMPLATE[row][col]).powi(2);
        }
    }
    error
}

#[test]
fn has_its_derivatives() {
    acceptance::check!(objective, &[0.25, 0.625, 1.5, 0.125]);
}
