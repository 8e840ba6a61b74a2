//! Mean wait in a simulated call centre, generic over its distributions and its generator.

use autodiff_runtime::prelude::*;

trait Random {
    fn uniform(&mut self) -> f64;
}

struct XorShift {
    state: u32,
}

impl Random for XorShift {
    fn uniform(&mut self) -> f64 {
        self.state ^= self.state << 13;
        self.state ^= self.state >> 17;
        self.state ^= self.state << 5;
        (f64::from(self.state) + 0.5) / 4_294_967_296.0
    }
}

#[differentiable]
trait Distribution {
    const LABEL: &'static str;
    fn quantile(&self, u: f64) -> f64;
    fn sample<R: Random>(&self, #[no_derivative] rng: &mut R) -> f64 {
        self.quantile(rng.uniform())
    }
}

#[derive(Differentiable)]
struct Weibull {
    scale: f64,
    shape: f64,
}

#[differentiable]
impl Distribution for Weibull {
    const LABEL: &'static str = "Weibull";
    fn quantile(&self, u: f64) -> f64 {
        self.scale * (-u.ln()).powf(1.0 / self.shape)
    }
}

#[derive(Differentiable)]
struct Queue<A, S> {
    arrivals: A,
    service: S,
    free_at: [f64; 2],
    served: u32,
}

fn earliest(times: &[f64; 2]) -> usize {
    usize::from(times[1] < times[0])
}

#[differentiable]
impl<A, S> Queue<A, S>
where
    A: Distribution,
    S: Distribution,
{
    fn serve(&mut self, clock: &mut f64, #[no_derivative] rng: &mut XorShift) -> f64 {
        debug_assert!(!S::LABEL.is_empty());
        *clock += self.arrivals.sample(rng);
        let agent = &mut self.free_at[earliest(&self.free_at)];
        *agent = agent.max(*clock) + self.service.sample(rng);
        self.served += 1;
        *agent - *clock
    }
}

#[differentiable]
fn objective(p: &[f64]) -> f64 {
    let mut queue = Queue {
        arrivals: Weibull { scale: p[0], shape: 1.0 },
        service: Weibull { scale: p[1], shape: p[2] },
        free_at: [0.0; 2],
        served: 0,
    };
    let (mut rng, mut clock, mut total) = (XorShift { state: 2463534242 }, 0.0, 0.0);
    while queue.served < 8 {
        total += queue.serve(&mut clock, &mut rng);
    }
    total / f64::from(queue.served)
}

#[test]
fn has_its_derivatives() {
    acceptance::check!(objective, &[0.6, 1.5, 2.0]);
}
