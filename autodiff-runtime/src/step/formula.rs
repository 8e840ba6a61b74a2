//! A *formula* is a tree of operators on floats. For a Jacobian it is recorded once, as its slopes in its leaves.
//!
//! The result of an inner operation has one use, and so needs no slot. It is kept as *terms*, which are the slot of each
//! leaf and its slope so far. The macro gives each leaf its position among them, so they stay in registers.

use super::invocation::Invocation;
use super::late;
use crate::real::scale;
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

/// An operation's part in a formula, as bytes. The first is where its terms start. Each of the next three is how many an
/// operand has, and each of the last four says whether an operand, and then the result, may be kept.
pub type Role = u64;

/// `role`, for an operand of the call `C`. Only an operation on floats can take terms.
#[cfg_attr(not(debug_assertions), inline(always))]
pub fn operand_of<C: Invocation>(_: Tag<C>, role: Role) -> Role {
    if C::IS_PRIMITIVE { role } else { role << 8 >> 8 }
}

impl Terms {
    /// The slot of a result, from those of its operands and its slopes in them.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn chain(&self, role: Role, slots: [u32; 3], slopes: [f64; 3]) -> u32 {
        late!(Self::chained, &_, _, _, _)(self, role, slots, slopes)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn chained(&self, role: Role, slots: [u32; 3], slopes: [f64; 3]) -> u32 {
        let byte = |position: usize| usize::from((role >> (8 * position)) as u8);
        let mut end = byte(0);
        for i in 0..3 {
            let terms = &self.0[end..][..byte(1 + i)];
            if byte(4 + i) != 0 && slots[i] == KEPT {
                terms.iter().for_each(|term| term.update(|(slot, slope)| (slot, scale(slope, slopes[i]))));
            } else if let [leaf, rest @ ..] = terms {
                leaf.set((slots[i], slopes[i]));
                rest.iter().for_each(|term| term.set((0, 0.0)));
            }
            end += terms.len();
        }
        if byte(7) != 0 { KEPT } else { combination(&self.0[byte(0)..end]) }
    }
}
