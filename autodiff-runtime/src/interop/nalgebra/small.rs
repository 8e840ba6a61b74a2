//! Gradients through the commonest operations on small static matrices.
//!
//! A general [`Step`](crate::interop::bulk::Step) would cost many times the arithmetic. The record of one here is plain
//! data in the tape's arena, and its reverse is compiled for its shapes. Each function gives `None` where it does not
//! apply, and is called before the operation, which may consume its operands.

use super::arithmetic::Dense;
use super::unrolled::{Entry, fold_symmetric, product, solve};
use crate::Scalar;
use crate::interop::bulk::Floats;
use crate::interop::perform::Arithmetic;
use crate::shadow::{Dual, Place, Shadow, Slot};
use crate::tape::run::{has_steps, with_workspace};
use crate::tape::{Sweep, defer_plain, new_slots};
use nalgebra::Dim;
use std::cell::Cell;

/// The entries of an 8 x 8 matrix.
const MOST: usize = 64;

/// The rows and columns of a static type. A float has one of each.
#[cfg_attr(not(debug_assertions), inline(always))]
fn shape<T: Dense>() -> (usize, usize) {
    (T::Rows::try_to_usize().unwrap_or(0), T::Columns::try_to_usize().unwrap_or(0))
}

#[cfg_attr(not(debug_assertions), inline(always))]
fn len<T: Dense>() -> usize {
    shape::<T>().0 * shape::<T>().1
}

/// A static dimension takes no memory.
pub const fn is_static<T: Dense>() -> bool {
    size_of::<(T::Rows, T::Columns)>() == 0
}

/// `len` zeros in the running operator's arena, after `fill` has been given them. They must go only to its tape.
#[cfg_attr(not(debug_assertions), inline(always))]
fn recorded<T: Copy + Default>(len: usize, fill: impl FnOnce(&mut [T])) -> &'static [T] {
    let items = with_workspace(|it| std::ptr::from_mut(it.arena.alloc_slice_fill_copy(len, T::default())));
    // SAFETY: they were just allocated, and the arena outlives the tape's contents.
    let items = unsafe { &mut *items };
    fill(items);
    items
}

/// The floats of an operand, if the reverse will need them.
#[cfg_attr(not(debug_assertions), inline(always))]
fn kept_if(is_needed: bool, operand: &impl Floats) -> &'static [f64] {
    let Some(run) = operand.as_run().filter(|_| is_needed) else { return &[] };
    recorded(run.len(), |floats| floats.iter_mut().zip(run).for_each(|(float, entry)| *float = entry.widen()))
}

/// The slots of an operand's floats.
#[derive(Clone, Copy)]
enum Slots {
    Constant,
    /// Those from this one on, as a result has them.
    Run(u32),
    Table(&'static [u32]),
}

/// The place of all the floats of a value, if they are few and adjacent, and their shadows are their own.
#[cfg_attr(not(debug_assertions), inline(always))]
fn floats_at<T: Dense>(value: &T, place: Place<T>) -> Option<Place<[T::Element]>> {
    let (origin, run) = (value.origin(place), value.as_run()?);
    (run.len() <= MOST && !origin.is_lane()).then(|| origin.run(run))
}

impl Slots {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn of<T: Dense>(operand: &Dual<T>) -> Option<Self> {
        let (slot, len) = (operand.slot(), len::<T>());
        let place = floats_at(&operand.value, slot.place()).filter(|_| has_steps())?;
        if place.is_null() {
            return Some(Self::Constant);
        }
        let mut slots = [0; MOST];
        place.peek_each(len, |i, shadow| slots[i] = shadow.slot());
        let (first, slots) = (slots[0], &slots[..len]);
        let mut gaps = 0;
        for (i, slot) in slots.iter().enumerate() {
            gaps |= slot ^ first.wrapping_add(i as u32);
        }
        Some(if gaps == 0 && first != 0 {
            Self::Run(first)
        } else if slots.iter().fold(0, |any, slot| any | slot) == 0 {
            Self::Constant
        } else {
            Self::Table(recorded(len, |table| table.copy_from_slice(slots)))
        })
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn varies(self) -> bool {
        !matches!(self, Self::Constant)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn add(self, sweep: &Sweep, adjoints: &[f64]) {
        match self {
            Self::Constant => {}
            Self::Run(first) => {
                for (sum, adjoint) in sweep.lane(first as usize, adjoints.len()).iter().zip(adjoints) {
                    sum.set(sum.get() + adjoint);
                }
            }
            Self::Table(slots) => {
                for (&slot, &adjoint) in slots[..adjoints.len()].iter().zip(adjoints) {
                    // Adding to slot 0 would chain each addition to the one before.
                    if slot != 0 {
                        sweep.add(slot as usize, adjoint);
                    }
                }
            }
        }
    }

    /// Adds the product of two matrices, which are given entry by entry, to the adjoints.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn add_product(self, sweep: &Sweep, shape: [usize; 3], a: impl Entry, b: impl Entry) {
        if self.varies() {
            let sums = &mut [0.0; MOST][..shape[0] * shape[2]];
            product(sums, shape, a, b);
            self.add(sweep, sums);
        }
    }
}

/// A step that has been recorded: the first slot of its result, unless that is a constant.
#[must_use]
pub struct Recorded(Option<u32>);

/// Records a step whose result has `len()` floats. `reverse` is given their adjoints.
#[cfg_attr(not(debug_assertions), inline(always))]
fn record(
    varies: bool,
    len: impl Copy + Fn() -> usize + 'static,
    reverse: impl Copy + Fn(&Sweep, &[Cell<f64>]) + 'static,
) -> Option<Recorded> {
    if !varies {
        return Some(Recorded(None));
    }
    let first = new_slots(len());
    defer_plain(move |sweep| reverse(sweep, sweep.lane(first as usize, len())));
    Some(Recorded(Some(first)))
}

impl Recorded {
    /// `value`, which is the result, with its shadow.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn finish<T: Floats>(self, value: T) -> Dual<T> {
        let slot = Slot::zero();
        self.finish_at(&value, slot.place_mut());
        slot.with(value)
    }

    /// Replaces the shadows of `target`, an operand that has been overwritten with the result.
    #[cfg_attr(not(debug_assertions), inline(always))]
    #[track_caller]
    pub fn finish_in<T: Floats>(self, target: Dual<&mut T>) -> Dual<()> {
        self.finish_at(target.value, target.place());
        Dual::constant(())
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    #[track_caller]
    fn finish_at<T: Floats>(self, value: &T, place: Place<T>) {
        if let Some(first) = self.0 {
            let run = value.as_run().expect("it is owned, or was an operand");
            value
                .origin(place)
                .run(run)
                .store_each(run.len(), |i| Shadow::from_slot(first.wrapping_add(i as u32)));
        }
    }
}

/// `a + b` or `a - b`.
#[cfg_attr(not(debug_assertions), inline(always))]
pub fn sum<Op: Arithmetic, A: Dense, B: Dense>(a: &Dual<A>, b: &Dual<B>) -> Option<Recorded> {
    let (left, right) = (Slots::of(a)?, Slots::of(b)?);
    record(
        left.varies() || right.varies(),
        move || len::<A>(),
        move |sweep, cotangent| {
            let mut adjoints = [0.0; MOST];
            let adjoints = &mut adjoints[..len::<A>()];
            adjoints.iter_mut().zip(cotangent).for_each(|(adjoint, cell)| *adjoint = cell.get());
            left.add(sweep, adjoints);
            let [_, sign] = Op::CONSTANT_SLOPES.expect("it is a sum or a difference");
            adjoints.iter_mut().for_each(|adjoint| *adjoint *= sign);
            right.add(sweep, adjoints);
        },
    )
}

/// The floats of `a` and `b` as the factors of a product, whose rows, inner dimension and columns `shape` gives.
#[cfg_attr(not(debug_assertions), inline(always))]
fn factors<A: Dense, B: Dense>(
    a: &Dual<A>,
    b: &Dual<B>,
    shape: impl Copy + Fn() -> [usize; 3] + 'static,
) -> Option<Recorded> {
    let len = move || shape()[0] * shape()[2];
    let (left, right) = (Slots::of(a).filter(|_| len() <= MOST)?, Slots::of(b)?);
    let (a, b) = (kept_if(right.varies(), &a.value), kept_if(left.varies(), &b.value));
    record(left.varies() || right.varies(), len, move |sweep, cotangent| {
        let [rows, inner, columns] = shape();
        let cotangent = move |i: usize, j: usize| cotangent[..rows * columns][j * rows + i].get();
        left.add_product(sweep, [rows, columns, inner], cotangent, move |j, k| {
            b[..inner * columns][j * inner + k]
        });
        right.add_product(
            sweep,
            [inner, rows, columns],
            move |k, i| a[..rows * inner][k * rows + i],
            cotangent,
        );
    })
}

/// `a * b`. A matrix that is multiplied by a float counts as one column, or as one row.
#[cfg_attr(not(debug_assertions), inline(always))]
pub fn multiply<A: Dense, B: Dense>(a: &Dual<A>, b: &Dual<B>) -> Option<Recorded> {
    factors(a, b, || match (len::<A>(), len::<B>()) {
        (rows, columns) if rows == 1 || columns == 1 => [rows, 1, columns],
        _ => [shape::<A>().0, shape::<A>().1, shape::<B>().1],
    })
}

#[cfg_attr(not(debug_assertions), inline(always))]
pub fn dot<A: Dense, B: Dense>(a: &Dual<A>, b: &Dual<B>) -> Option<Recorded> {
    factors(a, b, || [1, len::<A>(), 1])
}

/// `Y = A⁻¹`, so `Ā = -Yᵀ Ȳ Yᵀ`.
#[cfg_attr(not(debug_assertions), inline(always))]
pub fn inverse<A: Dense>(matrix: &Dual<A>, inverse: &impl Floats) -> Option<Recorded> {
    let slots = Slots::of(matrix)?;
    let inverse = kept_if(slots.varies(), inverse);
    record(
        slots.varies(),
        || len::<A>(),
        move |sweep, cotangent| {
            let n = shape::<A>().0;
            let side = move |i: usize, j: usize| inverse[..n * n][i * n + j];
            let half = &mut [0.0; MOST][..n * n];
            product(half, [n; 3], side, move |i, j| cotangent[..n * n][j * n + i].get());
            let half = &*half;
            slots.add_product(sweep, [n; 3], move |i, j| -half[j * n + i], side);
        },
    )
}

/// `X = A⁻¹ B`, so `B̄ = A⁻¹ X̄` and `Ā = -B̄ Xᵀ`. `factor` has Cholesky's factor of `A`, and the shadow of `A` itself.
#[cfg_attr(not(debug_assertions), inline(always))]
pub fn cholesky_solution<A: Dense, B: Dense>(
    factor: &Dual<A>,
    right: &Dual<B>,
    solution: &impl Floats,
) -> Option<Recorded> {
    let (matrix, right) = (Slots::of(factor)?, Slots::of(right)?);
    let varies = matrix.varies() || right.varies();
    let (lower, solution) = (kept_if(varies, &factor.value), kept_if(matrix.varies(), solution));
    record(
        varies,
        || len::<B>(),
        move |sweep, cotangent| {
            let (n, columns) = shape::<B>();
            let of_right = &mut [0.0; MOST][..n * columns];
            solve(of_right, [n, columns], lower, move |i, j| cotangent[..n * columns][j * n + i].get());
            right.add(sweep, of_right);
            if matrix.varies() {
                let (of_matrix, of_right) = (&mut [0.0; MOST][..n * n], &*of_right);
                product(
                    of_matrix,
                    [n, columns, n],
                    move |i, k| -of_right[k * n + i],
                    move |k, j| solution[..n * columns][k * n + j],
                );
                fold_symmetric(of_matrix, n);
                matrix.add(sweep, of_matrix);
            }
        },
    )
}

/// The gradient of `ln det A` is `A⁻¹`. `factor` is as in [`cholesky_solution`].
#[cfg_attr(not(debug_assertions), inline(always))]
pub fn cholesky_ln_determinant<A: Dense>(factor: &Dual<A>) -> Option<Recorded> {
    let matrix = Slots::of(factor)?;
    let lower = kept_if(matrix.varies(), &factor.value);
    record(
        matrix.varies(),
        || 1,
        move |sweep, cotangent| {
            let (n, cotangent) = (shape::<A>().0, cotangent[0].get());
            let adjoints = &mut [0.0; MOST][..n * n];
            solve(adjoints, [n, n], lower, move |i, j| if i == j { cotangent } else { 0.0 });
            fold_symmetric(adjoints, n);
            matrix.add(sweep, adjoints);
        },
    )
}

/// The shadow of a transpose, in any mode. It moves as the floats do, like those of a struct's fields.
#[cfg_attr(not(debug_assertions), inline(always))]
pub fn transpose<A: Dense, T: Floats<Element = A::Element>>(
    matrix: &Dual<A>,
    value: &T,
) -> Option<Shadow<T>> {
    let (from, to, (rows, columns)) = (matrix.slot(), Slot::zero(), shape::<A>());
    let (source, target) =
        (floats_at(&matrix.value, from.place())?, value.origin(to.place_mut()).run(value.as_run()?));
    for column in 0..columns {
        let source = source.range(column * rows..(column + 1) * rows);
        source.peek_each(rows, |row, shadow| target.element(row * columns + column).store(shadow));
    }
    Some(to.get())
}
