// Unmarked functions that have custom rules. The oracle differentiates these bodies, and never sees the rules.

pub fn cubic(x: f64) -> f64 { x * x * x + x }

pub fn ripple(x: f64, y: f64) -> f64 { x * y.sin() }

pub fn squares(values: &[f64]) -> f64 { values.iter().map(|value| value * value).sum() }

pub fn accumulate(values: &mut [f64]) { for i in 1..values.len() { values[i] = values[i] + values[i - 1]; } }

impl Gain { pub fn offset(&self, x: f64) -> f64 { self.0 - 2.0 * x } }
