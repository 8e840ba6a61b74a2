use autodiff_runtime::prelude::*;
use std::ops::Index;

struct Floor<'a>(&'a f64);

impl<'a> Index<&'a f64> for Floor<'a> {
    type Output = f64;

    fn index(&self, level: &'a f64) -> &f64 {
        if level > self.0 { level } else { self.0 }
    }
}

#[differentiable]
fn floored(x: f64) -> f64 {
    x * Floor(&1.0)[&x]
}

fn main() {}
