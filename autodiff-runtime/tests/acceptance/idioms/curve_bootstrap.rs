//! Bootstraps discount factors from par swap rates and prices a forward rate.

use autodiff_runtime::prelude::*;

#[derive(Default, Differentiable)]
struct Curve {
    nodes: Vec<(f64, f64)>,
}

#[differentiable]
impl Curve {
    fn bootstrap(par_percent: &[f64]) -> Result<Self, &'static str> {
        let mut curve = Curve::default();
        for (year, quote) in (1..).zip(par_percent) {
            let rate = quote / 100.0;
            let annuity: f64 = curve.nodes.iter().map(|(_, df)| df).sum();
            let df = (1.0 - rate * annuity) / (1.0 + rate);
            if df <= 0.0 {
                return Err("negative discount factor");
            }
            curve.nodes.push((f64::from(year), df));
        }
        curve.nodes.insert(0, (0.0, 1.0));
        Ok(curve)
    }

    fn discount(&self, t: f64) -> Option<f64> {
        let upper = self.nodes.partition_point(|&(tenor, _)| tenor < t);
        let &(t1, df1) = self.nodes.get(upper)?;
        let &(t0, df0) = self.nodes[..upper].last()?;
        Some(df0 * (df1 / df0).powf((t - t0) / (t1 - t0)))
    }

    fn forward(&self, start: f64, length: f64) -> Option<f64> {
        let near = self.discount(start)?;
        self.discount(start + length).map(|far| (near / far - 1.0) / length)
    }
}

#[differentiable]
fn objective(p: &[f64]) -> f64 {
    let (start, quotes) = p.split_last().expect("no inputs");
    let Ok(curve) = Curve::bootstrap(quotes) else {
        return f64::NAN;
    };
    curve.forward(*start, 1.75).map_or(0.0, |rate| 100.0 * rate)
}

#[test]
fn has_its_derivatives() {
    acceptance::check!(objective, &[3.1, 3.4, 3.55, 3.8, 1.6]);
}
