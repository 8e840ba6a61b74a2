//! A *formula* is a tree of operators on floats. For a Jacobian it is recorded once, as its slopes in its leaves.
//!
//! The result of an inner operation has one use, and so needs no slot. It is kept as *terms*, which are the slot of each
//! leaf and its slope so far. The macro gives each leaf its position among them, so they stay in registers.

use super::invocation::Invocation;
use super::late;
use crate::real::{rarely, scale};
use crate::shadow::tag::Tag;
use crate::tape::combination;
use std::cell::Cell;

/// How many terms a body may keep at once. The macro knows this too.
const ROOM: usize = 16;

/// The slot of a result that is kept as terms. No tape has it.
const KEPT: u32 = u32::MAX;

/// The terms of one run of a body.
#[derive(Default)]
pub struct Terms([Cell<(u32, f64)>; ROOM]);

/// An operation's part in a formula, as the bytes below, or 0 if it has none.
pub type Role = u64;

/// Where its terms start.
const START: usize = 0;
/// How many terms each of three operands has.
const COUNTS: usize = 1;
/// Whether each of them may be kept.
const ARE_KEPT: usize = 4;
/// Whether the result may be.
const IS_KEPT: usize = 7;

#[cfg_attr(not(debug_assertions), inline(always))]
fn byte(role: Role, position: usize) -> usize {
    usize::from((role >> (8 * position)) as u8)
}

/// `role`, for an operand of the call `C`. Only an operation on floats can take terms.
#[cfg_attr(not(debug_assertions), inline(always))]
pub fn operand_of<C: Invocation>(_: Tag<C>, role: Role) -> Role {
    if C::IS_PRIMITIVE { role } else { role & !(0xff << (8 * IS_KEPT)) }
}

#[cfg_attr(not(debug_assertions), inline(always))]
fn is_kept(role: Role, slots: [u32; 3], operand: usize) -> bool {
    byte(role, ARE_KEPT + operand) != 0 && slots[operand] == KEPT
}

/// Whether it is zero, or between 2⁻⁶⁴ and 2⁶⁴. Terms that are scaled only by such slopes stay in range.
#[cfg_attr(not(debug_assertions), inline(always))]
fn is_moderate(slope: f64) -> bool {
    let exponent = (slope.to_bits() >> 52) & 0x7ff;
    (exponent.wrapping_sub(1023 - 64) < 128) | (slope == 0.0)
}

impl Terms {
    /// The slot of a result, from those of its operands and its slopes in them.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn chain(&self, role: Role, slots: [u32; 3], slopes: [f64; 3]) -> u32 {
        late!(Self::chained, &_, _, _, _)(self, role, slots, slopes)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn chained(&self, role: Role, slots: [u32; 3], slopes: [f64; 3]) -> u32 {
        let (start, count) = (byte(role, START), (0..3).map(|i| byte(role, COUNTS + i)).sum::<usize>());
        let own = &self.0[start..][..count];
        if (0..3).any(|i| is_kept(role, slots, i) && !is_moderate(slopes[i])) {
            rarely();
            // Only a copy is lent, so that the terms stay in registers.
            let mut copy = [(0, 0.0); ROOM];
            (0..count).for_each(|i| copy[i] = own[i].get());
            return by_itself(&mut copy, role, slots, slopes);
        }
        let mut rest = own;
        for i in 0..3 {
            let terms;
            (terms, rest) = rest.split_at(byte(role, COUNTS + i));
            if is_kept(role, slots, i) {
                terms.iter().for_each(|term| term.update(|(slot, slope)| (slot, scale(slope, slopes[i]))));
            } else if let [leaf, rest @ ..] = terms {
                leaf.set((slots[i], slopes[i]));
                rest.iter().for_each(|term| term.set((0, 0.0)));
            }
        }
        if byte(role, IS_KEPT) != 0 { KEPT } else { combination(own) }
    }
}

/// Records an operation apart from its operands. Their terms can then cancel before they meet an infinite slope.
#[cold]
fn by_itself(terms: &mut [(u32, f64)], role: Role, slots: [u32; 3], slopes: [f64; 3]) -> u32 {
    let mut rest = Cell::from_mut(terms).as_slice_of_cells();
    combination(&[0, 1, 2].map(|i| {
        let terms;
        (terms, rest) = rest.split_at(byte(role, COUNTS + i));
        Cell::new((if is_kept(role, slots, i) { combination(terms) } else { slots[i] }, slopes[i]))
    }))
}
