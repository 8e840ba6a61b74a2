//! A closure sees the derivatives of what it captured, and runs as often as in the plain call.

use autodiff_runtime::prelude::*;

#[derive(Differentiable)]
struct Dial {
    gain: f64,
}

#[differentiable]
impl Dial {
    fn applied<'a>(&'a self, signal: &'a [f64]) -> impl Iterator<Item = f64> + 'a {
        signal.iter().map(|sample| sample * self.gain)
    }
}

#[test]
fn a_reference_that_it_reads_through_may_move_on() {
    #[differentiable]
    fn mixed(x: f64) -> f64 {
        let dials = [Dial { gain: x * x }, Dial { gain: x }];
        let mut dial = &dials[0];
        let tripled = || 3.0 * dial.gain;
        dial = &dials[1];
        tripled() + dial.gain
    }
    assert_slope!(mixed(2.0), 13.0);
}

#[differentiable]
fn total(terms: Vec<f64>) -> f64 {
    terms.into_iter().sum()
}

#[test]
fn a_variable_that_it_consumes_may_be_filled_again() {
    #[differentiable]
    fn flushed(x: f64) -> f64 {
        let mut queue = vec![x * x, x * x];
        let flush = || total(queue);
        queue = vec![x];
        flush() + queue[0]
    }
    assert_slope!(flushed(2.0), 9.0);
}

#[test]
fn it_may_be_returned_without_move() {
    #[differentiable]
    fn output(x: f64) -> f64 {
        Dial { gain: x }.applied(&[x, 5.0]).sum()
    }
    assert_slope!(output(2.0), 9.0);
}

#[test]
fn a_zip_of_slices_ends_with_the_shorter() {
    #[differentiable]
    fn elapsed(x: f64) -> f64 {
        let (legs, mut clock) = ([x, 2.0 * x, 100.0 * x], 0.0);
        let arrivals = legs.iter().map(|leg| {
            clock += leg;
            clock
        });
        let cost: f64 = arrivals.zip(&[1.0, 2.0]).map(|(time, rate)| time * rate).sum();
        cost + clock
    }
    // x + 2 · 3x + 3x
    assert_slope!(elapsed(2.0), 10.0);
}

#[test]
fn a_zip_of_a_borrowed_iterator_takes_one_more() {
    #[differentiable]
    fn rest(x: f64) -> f64 {
        let legs = [x, 2.0 * x, 4.0 * x];
        let mut remaining = legs.iter();
        let mut first = 0.0;
        for (leg, rate) in remaining.by_ref().zip(&[1.0]) {
            first += leg * rate;
        }
        first + remaining.sum::<f64>()
    }
    assert_slope!(rest(2.0), 5.0);
}

#[test]
fn a_closure_may_write_to_what_nothing_reads() {
    #[differentiable]
    #[allow(unused_variables, unused_assignments)]
    fn tallied(x: f64) -> f64 {
        let mut tally = 1.25_f64;
        let mut count = || {
            tally += x;
        };
        count();
        x * x
    }
    assert_slope!(tallied(3.0), 6.0);
}

mod a_captured_place_is_assigned_while_the_closure_lives {
    use autodiff_runtime::prelude::*;

    #[derive(Differentiable)]
    struct Run<'a> {
        batch: Vec<f64>,
        rate: &'a f64,
        out: &'a mut [f64],
        total: f64,
    }

    #[test]
    fn beside_a_field_that_it_writes() {
        #[differentiable]
        fn flushed(x: f64) -> f64 {
            let (other, mut first, mut second) = (x.exp(), [x], [x]);
            let mut run = Run { batch: vec![x * x], rate: &x, out: &mut first, total: 0.0 };
            let flush = || {
                let batch = run.batch;
                run.total += batch[0] * *run.rate;
                run.out[0] *= batch[0];
            };
            run.batch = vec![other];
            run.rate = &other;
            run.out = &mut second;
            flush();
            let rest = run.batch[0] - run.rate + run.out[0];
            run.total + rest + 2.0 * first[0]
        }
        // x³ + x + 2 x³
        assert_slope!(flushed(2.0), 37.0);
    }

    #[test]
    fn if_it_is_a_borrow_whose_type_does_not_show() {
        #[differentiable]
        fn scaled(x: f64) -> f64 {
            let (mut first, mut second) = (vec![x], vec![x * x]);
            let mut current = first.as_mut_slice();
            let mut scale = |factor: f64| current[0] *= factor;
            current = second.as_mut_slice();
            scale(x);
            current[0] += x;
            first[0] + 2.0 * second[0]
        }
        // x² + 2 (x² + x)
        assert_slope!(scaled(2.0), 14.0);
    }

    #[test]
    #[allow(clippy::toplevel_ref_arg, reason = "this spelling is what is tested")]
    fn by_a_pattern_or_a_method() {
        #[differentiable]
        fn repointed(x: f64) -> f64 {
            let values = [x, x * x];
            let mut one = &x;
            let mut rest = &values[..];
            let product = || *one * rest[0];
            let ref mut pointer = one;
            *pointer = &values[1];
            rest.clone_from(&&values[1..]);
            product() + one + rest[0]
        }
        assert_slope!(repointed(2.0), 12.0);
    }
}

#[differentiable]
mod made {
    type Kernel = Box<dyn Fn(f64) -> f64>;

    fn raising_to(exponent: f64) -> impl Fn(f64) -> f64 {
        move |x| x.powf(exponent)
    }

    struct Line(f64);

    impl Line {
        fn kernel(&self) -> Kernel {
            let slope = self.0;
            Box::new(move |x| slope * x)
        }
    }

    pub fn from_constants(x: &[f64]) -> f64 {
        let (line, powers) = (Line(5.0).kernel(), [raising_to(2.0), raising_to(3.0)]);
        x.iter().copied().map(raising_to(2.0)).sum::<f64>() + line(x[0]) + powers[1](x[1])
    }

    struct Layer {
        weight: f64,
        activation: fn(f64) -> f64,
    }

    fn twice(x: f64, step: fn(f64) -> f64) -> f64 {
        step(step(x))
    }

    pub fn as_pointers(x: f64) -> f64 {
        let layer = Layer { weight: x, activation: |z| 2.0 * z };
        twice((layer.activation)(layer.weight), |z| z * z)
    }
}

#[test]
fn a_closure_that_is_made_of_constants_is_differentiated() {
    assert_eq!(gradient!(made::from_constants, &[1.0, 2.0]), [7.0, 16.0]);
}

#[test]
fn a_closure_becomes_a_pointer_for_a_parameter_or_a_field() {
    assert_eq!(gradient!(made::as_pointers, 1.0), 64.0);
}

#[derive(Differentiable)]
struct Link<F> {
    function: F,
}

#[differentiable]
impl<F: Fn(f64) -> f64> Link<F> {
    fn new(function: F) -> Self {
        Self { function }
    }

    fn at(&self, x: f64) -> f64 {
        (self.function)(x)
    }

    fn times(&self, x: f64) -> f64 {
        self.at(2.0) * x
    }
}

#[differentiable]
fn cubed(x: f64) -> f64 {
    x * x * x
}

#[test]
fn a_method_calls_the_closure_that_its_struct_holds() {
    #[differentiable]
    fn f(a: f64, x: f64) -> f64 {
        let scaled = Link { function: |y: f64| a * y };
        scaled.at(x) + Link::new(|y: f64| y * y).at(x) + Link::new(cubed).at(x)
    }
    assert_eq!(gradient!(f, 5.0, 2.0), (2.0, 21.0));
    assert_eq!(jvp!(f, 5.0 => 0.0, 2.0 => 1.0).1, 21.0);
}

#[test]
fn a_closure_may_be_the_receiver_of_a_trait() {
    #[differentiable]
    trait Potential {
        fn energy(&self, x: f64) -> f64;
    }

    #[differentiable]
    impl<F: Fn(f64) -> f64> Potential for F {
        fn energy(&self, x: f64) -> f64 {
            self(x)
        }
    }

    #[differentiable]
    fn f(k: f64, x: f64) -> f64 {
        let spring = |x: f64| k * x * x;
        spring.energy(x)
    }
    assert_eq!(gradient!(f, 3.0, 2.0), (4.0, 12.0));
}

#[test]
fn a_function_in_a_constant_field_is_found_by_its_type() {
    #[derive(Differentiable)]
    struct Neuron<F> {
        weight: f64,
        #[no_derivative]
        activation: F,
    }

    #[differentiable]
    fn output<F: Fn(f64) -> f64>(neuron: &Neuron<F>) -> f64 {
        (neuron.activation)(neuron.weight)
    }
    let neuron = Neuron { weight: 2.0, activation: cubed };
    assert_eq!(gradient!(output, &neuron).weight, 12.0);
    assert_eq!(hessian!(|x: f64| Link::new(cubed).at(x), 2.0)[(0, 0)], 12.0);
}

#[test]
fn a_marked_function_may_be_passed_in_from_plain_code() {
    fn slope(f: &impl Fn(f64) -> f64, x: f64) -> f64 {
        gradient!(|x: f64| (f)(x), x)
    }

    #[differentiable(wrt(x))]
    fn twice(f: impl Fn(f64) -> f64, x: f64) -> f64 {
        f(f(x))
    }
    assert_eq!(slope(&cubed, 2.0), 12.0);
    assert_eq!(gradient!(twice, cubed, 1.0), 9.0);
}

#[test]
fn a_derived_struct_may_hold_a_function_pointer() {
    #[derive(Clone, Differentiable)]
    struct Neuron {
        weight: f64,
        activation: fn(f64) -> f64,
    }

    #[differentiable]
    fn output(weight: f64) -> f64 {
        let neuron = Neuron { weight, activation: cubed };
        let twin = neuron.clone();
        (neuron.activation)(neuron.weight) + (twin.activation)(twin.weight)
    }
    assert_eq!(gradient!(output, 2.0), 24.0);
}

#[test]
fn a_closure_that_a_struct_only_gives_constants_needs_no_derivative() {
    struct Table(f64);

    impl Table {
        fn lookup(&self, t: f64) -> f64 {
            self.0 * t
        }
    }

    #[derive(Differentiable)]
    struct Pair<T>(T, T);

    impl Pair<f64> {
        fn sampled(f: impl Fn(f64) -> f64) -> Self {
            Self(f(1.0), f(2.0))
        }
    }

    #[differentiable]
    fn line(pair: &Pair<f64>, x: f64) -> f64 {
        pair.0 + pair.1 * x
    }

    #[differentiable]
    fn f(x: f64) -> f64 {
        let table = Table(5.0);
        let forcing = Link { function: |t: f64| table.lookup(t) };
        forcing.times(x) + line(&Pair::sampled(|t| t + 1.0), x)
    }
    assert_eq!(gradient!(f, 1.0), 13.0);
}
