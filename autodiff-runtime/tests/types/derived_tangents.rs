//! The tangent types that the derive declares.

use crate::algebra::is_vector_space;
use crate::panic_message;
use autodiff_runtime::prelude::*;
use std::marker::PhantomData;
use std::rc::Rc;

/// It implements nothing.
struct Label;

/// The tangent of `value` whose flat form is 1, 2, .., `n`, once its algebra is checked.
#[track_caller]
fn counting<T: Differentiable>(value: &T, n: u32) -> T::Tangent {
    let mut tangent = value.zero_tangent();
    assert_eq!(tangent.to_flat(), vec![0.0; n as usize]);
    tangent.copy_from_flat(&(1..=n).map(f64::from).collect::<Vec<_>>());
    is_vector_space(tangent.clone(), n);
    tangent
}

#[derive(Differentiable)]
struct Dense {
    bias: f32,
    weights: Vec<f64>,
    steps: usize,
    #[no_derivative]
    _label: Label,
    r#type: f64,
}

#[test]
fn a_struct_is_flat_in_declaration_order() {
    let mut dense = Dense { bias: 0.5, weights: vec![1.0, 1.0], steps: 7, _label: Label, r#type: 0.0 };
    let step = counting(&dense, 4);
    assert_eq!(step, DenseTangent { bias: 1.0, weights: vec![2.0, 3.0], steps: NoTangent, r#type: 4.0 });
    dense.move_by(&step);
    assert_eq!((dense.bias, dense.weights, dense.steps, dense.r#type), (1.5, vec![3.0, 4.0], 7, 4.0));
}

#[test]
fn a_constant_field_keeps_the_positions_of_the_others() {
    #[derive(Differentiable)]
    struct Sample(#[no_derivative] f64, f64);
    #[derive(Differentiable)]
    struct Unit;

    let mut sample = Sample(5.0, 5.0);
    assert_eq!(counting(&sample, 1), SampleTangent(NoTangent, 1.0));
    sample.move_by(&SampleTangent(NoTangent, 1.0));
    assert_eq!((sample.0, sample.1), (5.0, 6.0));
    assert_eq!(counting(&Unit, 0), UnitTangent);
}

#[derive(Debug, PartialEq, Differentiable)]
enum Phase {
    Idle,
    Rising(f64),
    Falling { height: f64, rates: Vec<f32> },
}

#[test]
fn an_enum_has_the_tangent_of_its_variant() {
    let mut phases = [Phase::Idle, Phase::Rising(1.0), Phase::Falling { height: 1.0, rates: vec![1.0] }];
    let step = counting(&phases, 3);
    assert_eq!(step[..2], [PhaseTangent::Idle, PhaseTangent::Rising(1.0)]);
    phases.move_by(&step);
    assert_eq!(phases, [Phase::Idle, Phase::Rising(2.0), Phase::Falling { height: 3.0, rates: vec![4.0] }]);

    let variants = panic_message(|| phases[0].move_by(&step[1]));
    assert!(variants.ends_with("expected `Idle`, found `Rising`"), "{variants}");
    let lengths = panic_message(|| phases[2].move_by(&PhaseTangent::Falling { height: 0.0, rates: vec![] }));
    assert!(lengths.ends_with("at `.rates`: expected length 1, found length 0"), "{lengths}");
}

#[test]
fn enums_may_have_no_variant_or_one() {
    #[derive(Differentiable)]
    enum Never {}
    #[derive(Differentiable)]
    enum Only {
        One(f64),
    }
    assert_eq!(counting(&Ok::<_, Never>(Only::One(0.0)), 1), Ok(OnlyTangent::One(1.0)));
}

#[test]
fn recursive_types() {
    #[derive(Differentiable)]
    enum Tree {
        Leaf(f64),
        Negated(Box<Tree>),
        Pair(Box<[Self; 2]>),
        Many(Vec<Self>),
        Shared { left: Rc<Self>, right: Option<Rc<Self>> },
    }
    let leaf = || Tree::Leaf(0.0);
    let shared = Tree::Shared { left: Rc::new(leaf()), right: Some(Rc::new(leaf())) };
    let mut tree = Tree::Many(vec![Tree::Negated(Box::new(leaf())), Tree::Pair(Box::new([leaf(), shared]))]);
    let step = counting(&tree, 4);
    tree.move_by(&step);
    assert!(
        matches!(&tree, Tree::Many(all) if matches!(&all[0], Tree::Negated(one) if matches!(**one, Tree::Leaf(1.0))))
    );
}

#[test]
fn a_generic_list() {
    #[derive(Differentiable)]
    struct List<T> {
        head: T,
        tail: Option<Box<List<T>>>,
    }
    let mut list = List { head: 0.0_f32, tail: Some(Box::new(List { head: 5.0, tail: None })) };
    let step: ListTangent<f32> = counting(&list, 2);
    assert_eq!(step, ListTangent { head: 1.0, tail: Some(Box::new(ListTangent { head: 2.0, tail: None })) });
    list.move_by(&step);
    assert_eq!(list.tail.unwrap().head, 7.0);
}

#[test]
fn types_that_contain_each_other() {
    #[derive(Differentiable)]
    struct Sum(f64, #[tangent(boxed)] Option<Box<Product>>);
    #[derive(Differentiable)]
    struct Product(f64, Sum);

    let mut sum = Sum(0.0, Some(Box::new(Product(0.0, Sum(0.0, None)))));
    sum.move_by(&counting(&sum, 3));
    assert_eq!(sum.1.unwrap().1.0, 3.0);
}

#[test]
fn the_parameters_of_a_tangent_are_tangents() {
    #[derive(Differentiable)]
    struct View<'a, T: Copy, Unit, const N: usize = 2>
    where
        Unit: ?Sized,
    {
        rows: &'a [[T; N]],
        scale: &'a f64,
        unit: PhantomData<Unit>,
    }
    let (one, scale) = (1.0, 2.0);
    let view = View::<_, Label> { rows: &[[&one, &one]], scale: &scale, unit: PhantomData };
    let tangent: ViewTangent<f64, 2> = counting(&view, 3);
    assert_eq!(tangent, ViewTangent { rows: vec![[1.0, 2.0]], scale: 3.0, unit: NoTangent });
}

#[test]
fn associated_types_and_constant_parameters() {
    trait Stage {
        type State;
    }
    impl Stage for Label {
        type State = (f64, f64);
    }
    #[derive(Differentiable)]
    struct Running<S: Stage> {
        #[no_derivative]
        _stage: S,
        state: S::State,
    }
    assert_eq!(counting(&Running { _stage: Label, state: (0.0, 0.0) }, 2).state, (1.0, 2.0));
}

/// Public, so that the lints for public items apply.
#[deny(missing_docs)]
pub mod network {
    use autodiff_runtime::prelude::*;

    #[derive(Default, Differentiable)]
    struct Layer<T>(T);

    #[derive(Default, Differentiable)]
    struct Bias(f64);

    /// Its fields have private types.
    #[derive(Default, Differentiable)]
    pub struct Network<T> {
        layer: Layer<T>,
        bias: Bias,
        /// The one public field.
        pub gain: T,
    }
}

#[test]
fn a_public_type_may_have_fields_of_private_types() {
    assert_eq!(counting(&network::Network::<f32>::default(), 3).gain, 3.0);
}

#[test]
fn a_tangent_takes_a_name_and_derives() {
    #[derive(Differentiable)]
    #[tangent(name = Velocity, derive(Clone, Copy, Default))]
    struct Position {
        x: f64,
    }
    let velocity = Position { x: 1.0 }.zero_tangent();
    assert_eq!([velocity, velocity], [Velocity::default(); 2]);
}

#[test]
fn a_type_may_be_its_own_tangent() {
    #[derive(Clone, Debug, PartialEq, Differentiable)]
    #[tangent(Self)]
    struct Vector<T, const N: usize>([T; N]);
    #[derive(Clone, Debug, PartialEq, Differentiable)]
    #[tangent(Self)]
    struct Series {
        terms: Vector<f64, 2>,
        order: u8,
        #[no_derivative]
        centre: f64,
    }
    let series = Series { terms: Vector([7.0, 8.0]), order: 1, centre: 0.5 };
    assert_eq!(counting(&series, 2), Series { terms: Vector([1.0, 2.0]), order: 1, centre: 0.5 });
}

#[test]
fn the_derive_works_inside_a_macro_and_beside_names_like_its_own() {
    macro_rules! newtype {
        ($name:ident($inner:ty)) => {
            #[derive(Differentiable)]
            struct $name<T>($inner, T);
        };
    }
    newtype!(Wrapper(Option<Box<Self>>));
    #[derive(Differentiable)]
    struct Result {
        other: f64,
        place: f64,
    }
    assert_eq!(counting(&Wrapper(None, Result { other: 0.0, place: 0.0 }), 2).1.place, 2.0);
}
