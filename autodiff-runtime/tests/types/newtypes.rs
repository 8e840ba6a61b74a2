//! Types whose `Deref` lends a field, and those that only wrap an integer.

use super::panic_message;
use autodiff_runtime::{check, prelude::*};
use std::collections::{BTreeMap, BTreeSet};
use std::ops::{Deref, DerefMut};
use std::rc::Rc;

#[derive(Clone, Differentiable)]
struct Samples<T>(Vec<T>);

#[differentiable]
impl<T> Deref for Samples<T> {
    type Target = [T];
    fn deref(&self) -> &[T] {
        self.0.as_slice()
    }
}

#[differentiable]
impl<T> DerefMut for Samples<T> {
    fn deref_mut(&mut self) -> &mut [T] {
        &mut self.0
    }
}

#[differentiable]
fn product(xs: &[f64]) -> f64 {
    xs.iter().product()
}

#[test]
fn indexing_methods_and_coercions_reach_the_field() {
    #[differentiable]
    fn f(u: &Samples<f64>) -> f64 {
        u[0] * (*u)[1] + u.iter().sum::<f64>() + product(u) + u[1..].len() as f64
    }
    assert_eq!(gradient!(f, &Samples(vec![2.0, 3.0])).0, [7.0, 5.0]);
    check::derivatives!(f, &Samples(vec![2.0, 3.0, 0.5])).unwrap();
}

#[test]
fn a_write_by_one_way_is_read_by_the_other() {
    #[differentiable]
    fn f(x: f64) -> f64 {
        let mut u = Samples(vec![1.0; 40]);
        for i in 1..40 {
            u[i] = u.0[i - 1] + x;
            (*u)[i] += 0.0 * u.0[i];
        }
        u.swap(0, 39);
        u.iter_mut().for_each(|it| *it *= x);
        u.0[0]
    }
    assert_eq!(value_and_gradient!(f, 2.0), (158.0, 157.0));
    assert_eq!(jvp!(f, 2.0 => 1.0).1, 157.0);
}

/// The float that it lends is not its first.
#[derive(Clone, Copy, Differentiable)]
#[repr(C)]
struct Reading {
    error: f64,
    value: f64,
}

#[differentiable]
impl Deref for Reading {
    type Target = f64;
    fn deref(&self) -> &f64 {
        &self.value
    }
}

#[test]
fn a_small_struct_lends_the_right_float() {
    #[differentiable]
    fn f(error: f64, value: f64) -> f64 {
        let readings = [Reading { error, value }; 2];
        *readings[0] * 3.0 + readings[1].powi(2) + readings[0].error
    }
    assert_eq!(gradient!(f, 0.5, 2.0), (1.0, 7.0));
}

#[differentiable]
mod inherited {
    use super::*;

    pub struct Body {
        pub mass: f64,
        pub speed: f64,
    }

    impl Body {
        fn momentum(&self) -> f64 {
            self.mass * self.speed
        }
    }

    pub struct Ion {
        pub charge: f64,
        pub body: Box<Body>,
    }

    impl Deref for Ion {
        type Target = Body;
        fn deref(&self) -> &Body {
            &self.body
        }
    }

    impl DerefMut for Ion {
        fn deref_mut(&mut self) -> &mut Body {
            &mut self.body
        }
    }

    pub fn kicked(mass: f64, charge: f64) -> f64 {
        let mut ion = Ion { charge, body: Box::new(Body { mass, speed: 1.0 }) };
        ion.speed += ion.charge / ion.mass;
        ion.momentum()
    }

    #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
    pub struct Id(pub usize);

    #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
    pub struct Edge(pub Id, pub Id);

    pub struct Weights(pub BTreeMap<Id, f64>);

    impl Deref for Weights {
        type Target = BTreeMap<Id, f64>;
        fn deref(&self) -> &Self::Target {
            &self.0
        }
    }

    pub fn heaviest_paths(weights: &Weights) -> f64 {
        let edges: BTreeSet<Edge> =
            weights.iter().filter(|it| *it.1 > 1.0).map(|it| Edge(Id(0), *it.0)).collect();
        edges.into_iter().map(|Edge(from, to)| weights[&from] * weights[&to]).sum()
    }
}

#[test]
fn a_marked_module_follows_fields_and_methods_of_the_target() {
    assert_eq!(value_and_gradient!(inherited::kicked, 2.0, 3.0), (5.0, (1.0, 1.0)));
}

#[test]
fn a_set_may_be_of_wrapped_integers() {
    use inherited::*;
    let slopes = gradient!(heaviest_paths, &Weights([(Id(0), 0.5), (Id(1), 3.0)].into()));
    assert_eq!(slopes.to_flat(), [3.0, 0.5]);
}

/// It is read from one buffer, and written to the other.
#[derive(Differentiable)]
struct Buffers {
    front: Vec<f64>,
    back: Vec<f64>,
}

#[differentiable]
impl Deref for Buffers {
    type Target = Vec<f64>;
    fn deref(&self) -> &Vec<f64> {
        &self.front
    }
}

#[differentiable]
impl DerefMut for Buffers {
    fn deref_mut(&mut self) -> &mut Vec<f64> {
        &mut self.back
    }
}

#[test]
fn a_deref_mut_that_lends_another_field_is_refused() {
    #[differentiable]
    fn f(x: f64) -> f64 {
        let mut buffers = Buffers { front: vec![x], back: vec![0.0] };
        buffers[0] = x * x;
        buffers.back[0]
    }
    assert!(panic_message(|| gradient!(f, 2.0)).contains("only lends the same field"));
}

#[test]
fn a_deref_mut_that_holds_for_fewer_types_is_refused() {
    #[derive(Clone, Differentiable)]
    struct Shared<T>(Rc<Vec<T>>);

    #[differentiable]
    impl<T> Deref for Shared<T> {
        type Target = Vec<T>;
        fn deref(&self) -> &Vec<T> {
            &self.0
        }
    }

    impl<T: Clone> DerefMut for Shared<T> {
        fn deref_mut(&mut self) -> &mut Vec<T> {
            Rc::make_mut(&mut self.0)
        }
    }

    #[differentiable]
    fn f(x: f64) -> f64 {
        let first = Shared(Rc::new(vec![x]));
        let mut second = first.clone();
        second.iter_mut().for_each(|it| *it *= x);
        first.0[0]
    }
    assert!(panic_message(|| gradient!(f, 2.0)).contains("has the same bounds"));
}

#[test]
fn an_as_slice_that_is_not_stds_is_refused() {
    trait Interior {
        fn as_slice(&self) -> &[f64];
    }

    impl Interior for Box<[f64]> {
        fn as_slice(&self) -> &[f64] {
            &self[1..]
        }
    }

    #[derive(Differentiable)]
    struct Padded(Box<[f64]>);

    #[differentiable]
    impl Deref for Padded {
        type Target = [f64];
        fn deref(&self) -> &[f64] {
            self.0.as_slice()
        }
    }

    #[differentiable]
    fn f(x: f64) -> f64 {
        Padded(vec![x, x * x].into_boxed_slice())[0]
    }
    assert!(panic_message(|| gradient!(f, 2.0)).contains("Name the field"));
}

#[test]
fn a_tree_of_integers_may_name_itself_by_an_alias() {
    #[differentiable]
    mod forest {
        type Children = Vec<Tree>;

        struct Tree {
            id: usize,
            children: Children,
        }

        pub fn weighed(x: f64) -> f64 {
            let tree = Tree { id: 2, children: vec![] };
            x * (tree.id + tree.children.len()) as f64
        }
    }
    assert_eq!(gradient!(forest::weighed, 1.0), 2.0);
}
