use autodiff_runtime::prelude::*;

#[derive(Differentiable)]
struct Handle<'a> {
    target: &'a mut f64,
}

impl std::panic::UnwindSafe for Handle<'_> {}

fn main() {}
