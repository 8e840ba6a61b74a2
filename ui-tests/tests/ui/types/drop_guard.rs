use autodiff_runtime::prelude::*;

#[derive(Differentiable)]
struct Reset<'a> {
    state: &'a mut f64,
}

impl Drop for Reset<'_> {
    fn drop(&mut self) {
        *self.state = 0.0;
    }
}

fn main() {}
