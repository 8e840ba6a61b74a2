//! `ArrayVec` and `SmallVec`.

use arrayvec::{ArrayVec, CapacityError};
use autodiff_runtime::check;
use autodiff_runtime::prelude::*;
use smallvec::{SmallVec, ToSmallVec, smallvec};

type Small = SmallVec<[f64; 2]>;

#[differentiable]
fn ends(slice: &[f64]) -> f64 {
    match slice {
        [first, .., last] => first * last * last,
        _ => 0.0,
    }
}

/// The methods that the two share with `Vec`.
macro_rules! like_vec {
    ($($name:ident: $Vector:ty;)*) => {
        cases! {$(
            $name(p) {
                let mut v: $Vector = p[..4].iter().map(|x| x * x).collect();
                v.insert(1, p[4]);
                v.push(2.0);
                let (removed, swapped) = (v.remove(2), v.swap_remove(0));
                v.extend(p[5..9].iter().copied());
                v.retain(|x| {
                    *x *= p[9];
                    *x > -1.0
                });
                let (popped, drained) = (v.pop(), v.drain(1..3).collect::<Vec<_>>());
                let copy = v.clone();
                v[0] *= p[10];
                v.sort_by(|a, b| a.total_cmp(b));
                for x in &mut v {
                    *x += p[11];
                }
                let (mut total, of_ends) = (0.0, ends(&v));
                for x in &v {
                    total += x * x;
                }
                v.truncate(2);
                (v, copy.into_iter().rev().collect::<$Vector>(), removed * swapped, popped, drained, total, of_ends)
            }
        )*}
    };
}
like_vec! {
    an_array_vec_is_like_a_vec: ArrayVec<f64, 8>;
    a_small_vec_is_like_a_vec: Small;
}

cases! {
    an_array_vec_hands_back_what_does_not_fit(p) {
        let mut v = ArrayVec::<_, 4>::new();
        v.try_push(p[0] * p[1]).unwrap();
        v.try_extend_from_slice(&p[2..4]).unwrap();
        v.try_insert(1, p[4]).unwrap();
        let (pushed, inserted) = (v.try_push(p[5]), v.try_insert(0, p[6]));
        let whole = v.clone().into_inner().unwrap();
        let taken = (v.pop_at(1), v.swap_pop(0), v.pop_at(7));
        (pushed.unwrap_err().element() * inserted.unwrap_err().element(), whole, taken, v.take(), v)
    }

    [first_order] small_vecs_are_made_and_joined(p) {
        let mut v: Small = smallvec![p[0], p[1] * p[2], 1.0];
        let mut rows: SmallVec<[_; 1]> = smallvec![vec![p[3]]; p.len() / 6];
        rows[0][0] *= p[4];
        v.append(&mut SmallVec::from([p[5]]));
        v.insert_from_slice(1, &p[6..8]);
        v.insert_many(2, [p[8], 3.0]);
        v.extend_from_slice(&Small::from_vec(p[9..11].to_vec()));
        v.resize(12, p[11]);
        v.dedup();
        let copied: Small = p[..1].to_smallvec();
        (v.into_vec(), rows, copied, Small::from(&p[..3]), Small::from_elem(p[1], 2).into_inner().unwrap())
    }

    [first_order] a_constant_becomes_varying(p) {
        let (mut one, mut two) = (ArrayVec::from([2.0]), ArrayVec::from([2.0, 3.0]));
        let (mut boxed, mut zeros): (_, Small) = (Box::new(ArrayVec::from([1.0; 5])), smallvec![0.0; p.len()]);
        one.as_mut_slice()[0] *= p[0];
        two[1] *= p[1];
        boxed[4] = p[2];
        for i in 0..zeros.len() {
            zeros[i] += p[i] * p[i];
        }
        (one, ends(&two), boxed, zeros)
    }
}

#[test]
fn array_vecs_smaller_than_a_vec_carry_derivatives() {
    #[derive(Clone, Differentiable)]
    struct Tiny {
        none: ArrayVec<f32, 0>,
        one: ArrayVec<f32, 1>,
        bytes: ArrayVec<u8, 1>,
        three: ArrayVec<f32, 3>,
    }

    #[differentiable]
    fn shuffle(tiny: &Tiny) -> f32 {
        let mut copy = tiny.clone();
        let x = copy.none.try_push(copy.one.pop().unwrap()).unwrap_err().element();
        copy.three[0] *= x;
        copy.one.push(copy.three[0]);
        copy.one[0] + tiny.three[0] * tiny.three[1]
    }

    let three = ArrayVec::from_iter([3.0, 5.0]);
    let tiny = Tiny { none: ArrayVec::new(), one: [2.0].into(), bytes: [1].into(), three };
    let slopes = gradient!(shuffle, &tiny);
    assert_eq!((&slopes.one[..], &slopes.three[..]), (&[3.0][..], &[7.0, 3.0][..]));
    assert_eq!(jvp!(shuffle, &tiny => slopes).1, 67.0);
}

#[test]
fn a_vector_of_constants_stays_constant() {
    #[differentiable(wrt(x))]
    fn scaled(x: f64, factors: ArrayVec<f64, 1>) -> f64 {
        x * factors[0]
    }

    #[differentiable]
    fn refill(x: f64) -> f64 {
        let mut pair = (x, ArrayVec::from([2.0]));
        pair.1.pop();
        pair.1.push(3.0);
        scaled(pair.0, pair.1)
    }

    assert_eq!(gradient!(refill, 1.0), 3.0);
}

#[test]
fn a_vector_is_an_argument_and_a_result() {
    #[differentiable]
    fn roots(mut found: ArrayVec<f64, 3>, squares: &mut Small) -> Result<ArrayVec<f64, 3>, CapacityError> {
        while let Some(square) = squares.pop() {
            found.try_push(square.sqrt()).map_err(|error| error.simplify())?;
        }
        Ok(found)
    }

    let (found, mut squares): (_, Small) = (ArrayVec::from_iter([1.0]), smallvec![4.0, 16.0]);
    check::derivatives!(roots, found, &mut squares).unwrap();
}

#[test]
fn tangents_have_the_length_of_their_values() {
    let mut value: (ArrayVec<f64, 4>, Small) = (ArrayVec::from_iter([1.0]), smallvec![2.0, 3.0, 4.0]);
    let mut step = value.clone();
    step.zip_assign(&value, |a, b| a * b);
    value.move_by(&step);
    assert_eq!(value.to_flat(), [2.0, 6.0, 12.0, 20.0]);
}

#[test]
#[should_panic = "does something else"]
fn a_namesake_of_the_macro_is_refused() {
    macro_rules! smallvec {
        ($($entry:expr),*) => { Small::from_iter([$(2.0 * $entry),*]) };
    }
    gradient!(|x: f64| smallvec![x, x][0], 1.0_f64);
}

#[test]
fn retain_takes_a_predicate_that_only_reads() {
    #[differentiable]
    fn positive_part(p: &[f64]) -> f64 {
        let mut kept: arrayvec::ArrayVec<f64, 3> = p.iter().copied().collect();
        kept.retain(|x| *x > 0.0);
        kept[0] * kept[1]
    }
    assert_eq!(gradient!(positive_part, &[2.0, -1.0, 3.0]), [3.0, 0.0, 2.0]);
}
