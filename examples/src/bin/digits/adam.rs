//! Adam, for any model. Its two running means are tangents of the model.

use autodiff_runtime::prelude::*;

const MEAN_DECAY: f64 = 0.9;
const SQUARE_DECAY: f64 = 0.999;
const EPSILON: f64 = 1e-8;

pub struct Adam<Model: Differentiable> {
    learning_rate: f64,
    steps: i32,
    mean: Model::Tangent,
    mean_square: Model::Tangent,
}

impl<Model: Differentiable> Adam<Model> {
    pub fn new(model: &Model, learning_rate: f64) -> Self {
        Self { learning_rate, steps: 0, mean: model.zero_tangent(), mean_square: model.zero_tangent() }
    }

    pub fn update(&mut self, model: &mut Model, gradient: Model::Tangent) {
        self.steps += 1;
        self.mean.zip_assign(&gradient, |mean, g| MEAN_DECAY * mean + (1.0 - MEAN_DECAY) * g);
        self.mean_square.zip_assign(&gradient, |mean, g| SQUARE_DECAY * mean + (1.0 - SQUARE_DECAY) * g * g);

        // Both means started at zero, so their weights do not yet sum to one.
        let [mean_weight, square_weight] =
            [MEAN_DECAY, SQUARE_DECAY].map(|decay| 1.0 - decay.powi(self.steps));
        let mut step = gradient;
        step.zip3_assign(&self.mean, &self.mean_square, |_, mean, square| {
            -self.learning_rate * (mean / mean_weight) / ((square / square_weight).sqrt() + EPSILON)
        });
        model.move_by(&step);
    }
}
