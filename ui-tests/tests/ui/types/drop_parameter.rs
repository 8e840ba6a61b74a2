use autodiff_runtime::prelude::*;

#[derive(Differentiable)]
struct Flush<Sink: AsMut<Vec<f64>>>(Sink);

impl<Sink: AsMut<Vec<f64>>> Drop for Flush<Sink> {
    fn drop(&mut self) {
        self.0.as_mut().clear();
    }
}

fn main() {}
