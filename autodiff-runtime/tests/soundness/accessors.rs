//! An accessor that is written out in a loop still means its call.

use autodiff_runtime::prelude::*;

#[derive(Differentiable)]
struct Shelf {
    loads: Vec<f64>,
    count: usize,
}

struct Dial {
    notch: usize,
}

trait Turn {
    fn turn(&mut self) -> f64;
}

impl Turn for usize {
    fn turn(&mut self) -> f64 {
        *self += 1;
        2.0
    }
}

fn turn_first(dials: (&mut Dial,)) -> f64 {
    dials.0.notch.turn()
}

#[differentiable]
impl Shelf {
    fn load(&self, i: usize) -> f64 {
        self.loads[i]
    }

    fn count(&self) -> usize {
        self.count
    }

    fn put(&mut self, i: usize, load: f64) {
        self.loads[i] = load;
    }

    #[allow(clippy::toplevel_ref_arg)]
    fn weigh_copies(&mut self) -> f64 {
        let mut total = 0.0;
        for i in 0..2 {
            let ref mut copy = self.load(i);
            *copy += 1.0;
            let other = &mut (self.load(i));
            *other *= 3.0;
            self.count().turn();
            total += *copy + *other + self.load(i).abs();
        }
        total * self.count as f64
    }

    #[allow(clippy::explicit_auto_deref)]
    fn stack(&mut self, load: f64) {
        let dial = &mut Dial { notch: 0 };
        for _ in 0..1 {
            self.put(dial.notch, load * (*dial).notch.turn());
            self.put(dial.notch, load * load * turn_first((dial,)));
        }
    }
}

#[test]
fn a_getter_returns_a_copy() {
    #[differentiable]
    fn weigh(x: f64) -> f64 {
        Shelf { loads: vec![x, x * x], count: 1 }.weigh_copies()
    }
    assert_slope!(weigh(2.0), 25.0);
}

#[test]
fn a_setter_takes_its_index_before_its_value() {
    #[differentiable]
    fn stacked(x: f64) -> f64 {
        let mut shelf = Shelf { loads: vec![0.0; 3], count: 3 };
        shelf.stack(x);
        shelf.loads[0] + 10.0 * shelf.loads[1]
    }
    assert_slope!(stacked(3.0), 122.0);
}

#[test]
fn an_argument_takes_its_type_from_the_parameter() {
    #[derive(Differentiable)]
    struct Bins(Vec<f64>);
    #[differentiable]
    impl Bins {
        fn raise(&mut self, i: usize, by: f64) {
            self.0[i] += by;
        }
        fn accumulate(&mut self, terms: &[f64]) {
            for i in 0..terms.len() {
                self.raise(i, terms.iter().take(i + 1).sum());
            }
        }
    }
    #[differentiable]
    fn last(x: f64) -> f64 {
        let mut bins = Bins(vec![0.0; 2]);
        bins.accumulate(&[x, x * x]);
        bins.0[1]
    }
    assert_slope!(last(3.0), 7.0);
}
