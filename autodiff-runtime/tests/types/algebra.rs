//! The algebra of std's tangents, and `move_by`.

use crate::panic_message;
use autodiff_runtime::AnyTangent;
use autodiff_runtime::prelude::*;
use std::borrow::Cow;
use std::collections::{BTreeMap, HashMap, VecDeque};
use std::rc::Rc;
use std::sync::Arc;

/// Checks every method on a tangent whose flat form should be 1, 2, .., `n`.
#[track_caller]
pub fn is_vector_space(tangent: impl Tangent, n: u32) {
    let multiples = |k: f64| (1..=n).map(|i| k * f64::from(i)).collect::<Vec<_>>();
    assert_eq!(tangent.to_flat(), multiples(1.0));
    assert_eq!(tangent.inner_product(&tangent), f64::from(n * (n + 1) * (2 * n + 1) / 6));
    let mut other = tangent.clone();
    other.scale_by(3.0);
    assert_eq!(other.to_flat(), multiples(3.0));
    other.add_scaled(-0.5, &tangent);
    assert_eq!(other.to_flat(), multiples(2.5));
    let mut third = tangent.clone();
    third.map_assign(|x| 4.0 * x);
    assert_eq!(third.to_flat(), multiples(4.0));
    third.zip_assign(&other, |x, y| x - 2.0 * y);
    assert_eq!(third.to_flat(), multiples(-1.0));
    other.zip3_assign(&tangent, &third, |x, y, z| x + 2.0 * y + 4.0 * z);
    assert_eq!(other.to_flat(), multiples(0.5));
    other.copy_from_flat(&multiples(1.0));
    assert_eq!(other, tangent);
}

#[test]
fn std_tangents_are_vector_spaces() {
    is_vector_space(1.0, 1);
    is_vector_space(1.0_f32, 1);
    is_vector_space(NoTangent, 0);
    is_vector_space([[1.0_f32, 2.0], [3.0, 4.0]], 4);
    is_vector_space(vec![vec![1.0], vec![], vec![2.0, 3.0]], 3);
    is_vector_space((1.0, NoTangent, vec![Some(2.0_f32), None], Box::new(3.0)), 3);
    is_vector_space([Ok(1.0), Err((2.0, 3.0))], 3);
    is_vector_space(AnyTangent::new((1.0, vec![2.0])), 2);
    is_vector_space(1.0..2.0, 2);
}

#[test]
fn other_crates_tangents_are_vector_spaces() {
    #[cfg(feature = "nalgebra")]
    is_vector_space((nalgebra::matrix![1.0, 3.0; 2.0, 4.0], nalgebra::dvector![5.0_f32]), 5);
    #[cfg(feature = "ndarray")]
    is_vector_space(ndarray::array![[1.0, 3.0], [2.0, 4.0]].reversed_axes(), 4);
    #[cfg(feature = "glam")]
    is_vector_space(glam::Mat2::from_cols_array(&[1.0, 2.0, 3.0, 4.0]), 4);
    #[cfg(feature = "wide")]
    is_vector_space(wide::f64x2::from_array([1.0, 2.0]), 2);
    #[cfg(feature = "num-complex")]
    is_vector_space(num_complex::Complex::new(1.0, 2.0), 2);
    #[cfg(feature = "arrayvec")]
    is_vector_space(arrayvec::ArrayVec::<f32, 3>::from_iter([1.0, 2.0]), 2);
    #[cfg(feature = "smallvec")]
    is_vector_space(smallvec::SmallVec::<[f64; 1]>::from_iter([1.0, 2.0]), 2);
}

#[test]
fn a_wrapped_deque_is_flat_from_the_front() {
    let mut deque = VecDeque::with_capacity(4);
    deque.extend([2.0, 3.0]);
    deque.push_front(1.0);
    is_vector_space(deque, 3);
}

#[test]
fn maps_are_flat_by_sorted_key() {
    let entries = || (1..=20).rev().map(|i| (i, f64::from(i)));
    is_vector_space(entries().collect::<HashMap<_, _>>(), 20);
    is_vector_space(entries().collect::<BTreeMap<_, _>>(), 20);
}

#[test]
fn single_precision_products_are_summed_in_double() {
    let large = 2_f32.powi(100);
    assert_eq!([large].inner_product(&[large]), 2_f64.powi(200));
}

#[test]
fn a_mismatch_names_both_shapes_and_changes_nothing() {
    let mut sum = (1.0, vec![vec![1.0], vec![1.0, 2.0]]);
    let before = sum.clone();
    assert_eq!(
        panic_message(|| sum.add_scaled(1.0, &(1.0, vec![vec![1.0], vec![1.0, 2.0, 3.0]]))),
        "the tangent to add has the wrong shape at `.1[1]`: expected length 2, found length 3"
    );
    let short = (1.0, vec![vec![1.0]]);
    assert_eq!(
        panic_message(|| sum.zip_assign(&short, |_, _| 0.0)),
        "the second tangent has the wrong shape at `.1`: expected length 2, found length 1"
    );
    assert!(
        panic_message(|| sum.zip3_assign(&before, &short, |_, _, _| 0.0)).starts_with("the third tangent")
    );
    assert_eq!(sum, before);
}

#[test]
fn variants_keys_and_hidden_types_are_part_of_the_shape() {
    fn message<T: Tangent>(a: T, b: T) -> String {
        panic_message(|| a.inner_product(&b))
    }
    assert!(message(Some(1.0), None).ends_with("expected `Some`, found `None`"));
    assert!(message(Err(1.0), Ok(1.0)).ends_with("expected `Err`, found `Ok`"));
    assert!(message(AnyTangent::new(1.0), AnyTangent::new(1.0_f32)).ends_with("expected `f64`, found `f32`"));
    let keys = message(HashMap::from([("a", 1.0)]), HashMap::from([("b", 1.0)]));
    assert!(keys.ends_with(
        r#"expected a map of length 1 with the key "a", found a map of length 1 without the key "a""#
    ));
    assert!(message(BTreeMap::new(), BTreeMap::from([(7, 1.0)])).ends_with("length 1 with the key 7"));
}

#[test]
fn a_flat_form_of_another_length_is_refused() {
    for flat in [&[1.0][..], &[1.0, 2.0, 3.0]] {
        let message = panic_message(|| (0.0, 0.0).copy_from_flat(flat));
        assert!(
            message.contains(&format!("slice of length {}", flat.len())) && message.ends_with("length 2")
        );
    }
}

#[test]
fn zero_tangents_have_the_shape_of_their_values() {
    let value =
        (&[1.0, 2.0][..], Rc::new(Some(Box::new(3.0_f32))), "text", 0..4, Err::<f64, String>(String::new()));
    assert_eq!(value.zero_tangent(), (vec![0.0, 0.0], Some(0.0), NoTangent, NoTangent, Err(NoTangent)));
}

#[test]
fn values_move_through_owning_pointers() {
    let mut borrowed = [1.0, 2.0];
    let mut value = (Box::new(1.0), Rc::new(Some(2.0_f32)), Arc::new(vec![3.0]), &mut borrowed[..]);
    value.move_by(&(0.5, Some(0.25), vec![-1.0], vec![1.0, 1.0]));
    assert_eq!((*value.0, *value.1, value.2[0]), (1.5, Some(2.25), 2.0));
    assert_eq!(borrowed, [2.0, 3.0]);
}

#[test]
fn a_step_of_another_shape_moves_nothing() {
    let mut value = (1.0, vec![1.0]);
    assert!(panic_message(|| value.move_by(&(1.0, vec![]))).contains("expected length 1, found length 0"));
    assert_eq!(value, (1.0, vec![1.0]));
}

#[test]
fn shared_floats_do_not_move() {
    let shared = Rc::new(1.0);
    assert!(panic_message(|| Rc::clone(&shared).move_by(&1.0)).contains("other owners"));
    assert!(panic_message(|| (&1.0,).move_by(&(1.0,))).contains("shared reference"));

    let name: Rc<str> = "shared".into();
    let mut named = (Rc::clone(&name), 1.0);
    named.move_by(&(NoTangent, 1.0));
    assert_eq!(named.1, 2.0);
}

#[differentiable]
fn source_and_moved(x: &[f64], step: f64) -> f64 {
    let mut moved: Cow<[f64]> = Cow::Borrowed(x);
    let steps = vec![step];
    moved.move_by(&steps);
    x[0] + 10.0 * moved[0]
}

#[test]
fn the_source_of_a_borrowed_cow_does_not_move() {
    assert_eq!(gradient!(source_and_moved, &[1.0], 2.0), (vec![11.0], 10.0));
}

#[cfg(feature = "serde")]
#[test]
fn no_tangent_is_a_unit_to_serde() {
    use serde::de::{Deserialize, value};
    assert_eq!(NoTangent::deserialize(value::UnitDeserializer::<value::Error>::new()), Ok(NoTangent));
}
