use autodiff_runtime::prelude::*;
use rayon::prelude::*;
use std::collections::{HashMap, HashSet};
use std::rc::Rc;
use std::sync::Mutex;

#[derive(Clone, Differentiable)]
struct Walker {
    height: f64,
    trail: Vec<f64>,
}

#[differentiable]
fn tree_sum(p: &[f64]) -> f64 {
    if let [leaf] = p {
        return leaf.sin();
    }
    let (left, right) = p.split_at(p.len() / 2);
    let (left, right) = rayon::join(|| tree_sum(left), || tree_sum(right));
    left * right + left
}

fn unmarked(x: f64) -> f64 {
    x
}

cases! {
    reductions(p) {
        let squares: f64 = p.par_iter().enumerate().filter(|(i, _)| i % 3 != 0).map(|(_, x)| x * p[0]).sum();
        let product = (0..4).into_par_iter().map(|i| p[i]).reduce(|| 1.0, |a, b| a * b);
        let pairs = p.par_chunks(5).zip([2.0, 3.0, 4.0].par_iter()).map(|(run, k)| run[0] * run[1] * k);
        (squares, product, pairs.collect::<Vec<_>>(), p.par_iter().copied().max_by(|a, b| a.total_cmp(b)))
    }

    writes_in_place(p) {
        let (mut field, mut next) = (p.to_vec(), vec![0.0; 12]);
        for _ in 0..2 {
            next.par_chunks_mut(5).zip(field.par_chunks(5)).for_each(|(targets, sources)| {
                for i in 0..targets.len() {
                    targets[i] += sources[i] * field[11 - i];
                }
            });
            std::mem::swap(&mut field, &mut next);
        }
        let mut walkers = vec![Walker { height: p[0], trail: vec![p[1]] }; 3];
        walkers.par_iter_mut().zip(field).for_each(|(walker, step)| {
            walker.trail.push(walker.height);
            walker.height *= step;
        });
        walkers
    }

    nested_parallelism(p) {
        let table = HashMap::from([(0, p[0]), (1, p[1])]);
        let rows = p.par_windows(10).map(|run| run.par_iter().map(|x| x * table[&1]).sum::<f64>() * run[0]);
        (rows.fold(|| 0.0, |sum, row| sum + row).sum::<f64>(), tree_sum(p))
    }

    shared_pointers_and_constant_fields(p) {
        let shared = std::sync::Arc::new(p.to_vec());
        let mut copies = vec![shared; 2];
        copies.par_iter_mut().for_each(|copy| std::sync::Arc::make_mut(copy)[0] *= p[1]);
        let (squares, ones): (Vec<f64>, Vec<(f64, f64)>) = p.par_iter().skip(9).map(|x| (x * x, (1.0, *x))).unzip();
        (copies, squares, unmarked(ones[0].0) * p.par_iter().filter(|x| **x > 0.0).count() as f64)
    }

    a_join_that_writes_its_captures(p) {
        let (mut values, mut last) = (p[..2].to_vec(), p[2]);
        rayon::join(|| values[0] *= p[3], || last *= p[4]);
        (values, last)
    }
}

#[differentiable]
fn in_one_piece(x: f64, n: usize) -> f64 {
    (0..n).into_par_iter().with_min_len(n).fold(|| 0.0, |sum, _| sum + x).map(|sum: f64| sum * sum).sum()
}

#[test]
fn a_fold_keeps_the_groups_that_it_was_promised() {
    assert_eq!(value_and_gradient!(in_one_piece, 1.0, 20_000), (4e8, 8e8));
}

#[test]
fn a_long_iterator_takes_several_tasks() {
    let x = Vec::from_iter((0..40_000).map(f64::from));
    let slopes = gradient!(|x: &[f64]| x.par_iter().map(|y| y * y * x[1]).sum::<f64>(), &x);
    let squares: f64 = x.iter().map(|y| y * y).sum();
    assert!(slopes[1] == 2.0 + squares && (2..x.len()).all(|i| slopes[i] == 2.0 * x[i]));
}

#[test]
#[should_panic(expected = "must come before its `map`")]
fn no_closure_is_passed_over() {
    gradient!(|x: &[f64]| x.par_iter().map(|y| y * y).skip(1).sum::<f64>(), &[1.0, 2.0]);
}

static PULLED_ON: Mutex<Vec<Option<usize>>> = Mutex::new(Vec::new());

fn slow(x: f64) -> f64 {
    x
}

#[derivative(of = slow)]
fn slow_vjp(x: f64) -> (f64, impl Fn(f64) -> f64) {
    std::thread::sleep(std::time::Duration::from_millis(2));
    (x, |v| {
        std::thread::sleep(std::time::Duration::from_millis(2));
        PULLED_ON.lock().unwrap().push(rayon::current_thread_index());
        v
    })
}

#[test]
fn the_reverse_runs_on_the_pool() {
    let pool = rayon::ThreadPoolBuilder::new().num_threads(3).build().unwrap();
    let gradient =
        pool.install(|| gradient!(|x: f64| (0..100).into_par_iter().map(|_| slow(x)).sum::<f64>(), 1.0));
    assert_eq!(gradient, 100.0);
    let threads = HashSet::<_>::from_iter(PULLED_ON.lock().unwrap().clone());
    assert!(threads.len() > 1 && !threads.contains(&None));
}

fn counted(x: f64) -> f64 {
    x
}

#[derivative(of = counted)]
fn counted_vjp(x: f64) -> (f64, impl Fn(f64) -> f64) {
    let slope = Rc::new(1.0);
    (x, move |v| v * *slope)
}

#[test]
#[should_panic(expected = "not known to be `Send`")]
fn a_pullback_that_must_stay_on_its_thread_is_refused() {
    gradient!(|x: f64| (0..2).into_par_iter().map(|_| counted(x)).sum::<f64>(), 1.0);
}

fn stop_at(i: usize, last: usize) {
    if i == last {
        std::panic::resume_unwind(Box::new(()));
    }
}

/// `Σᵢ Σⱼ i w[j]²`, unless the row `last` is reached.
#[differentiable]
fn spread(w: &[f64], last: usize) -> f64 {
    let row = |i: usize| {
        stop_at(i, last);
        w.par_iter().map(|w| i as f64 * w * w).sum::<f64>()
    };
    (0..20).into_par_iter().map(row).sum()
}

#[test]
fn gradients_from_several_threads_outlast_the_panics_of_others() {
    let one = |run: usize| {
        let (w, last) = ([run as f64, 1.0, -2.0], if run.is_multiple_of(7) { run % 20 } else { usize::MAX });
        let gradient = std::panic::catch_unwind(|| gradient!(spread, &w, last)).ok();
        assert_eq!(gradient, (!run.is_multiple_of(7)).then(|| w.map(|w| 380.0 * w).to_vec()));
    };
    std::thread::scope(|scope| {
        for first in [0, 250] {
            scope.spawn(move || (first..first + 250).for_each(one));
        }
        // A worker that waits inside one gradient takes up pieces of the others.
        let pool = rayon::ThreadPoolBuilder::new().num_threads(4).build().unwrap();
        pool.install(|| (500..1000).into_par_iter().for_each(one));
    });
}
