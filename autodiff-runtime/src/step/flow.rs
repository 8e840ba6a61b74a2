//! The way that control took, which is recorded when a branch or a loop ends.

use super::{Back, Way};

impl Way<'_> {
    /// Says how many bytes the code that follows is likely to record.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn expect(self, bytes: usize) {
        if let Self::Reverse(cursor) = self {
            cursor.expect(bytes);
        }
    }

    /// Records which branch ran, and how many of its exits it passed.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn progress(self, branch: u16, exits: u16) {
        if let Self::Reverse(cursor) = self {
            cursor.push(u32::from(branch) << 16 | u32::from(exits));
        }
    }

    /// Records how many iterations of a loop began.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn count(self, begun: u64) {
        if let Self::Reverse(cursor) = self {
            cursor.push(begun);
        }
    }
}

impl Back<'_> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn progress(&mut self) -> (u16, u16) {
        let word: u32 = self.pop();
        ((word >> 16) as u16, word as u16)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn count(&mut self) -> u64 {
        self.pop()
    }
}

/// A type that no `return` of a user's can have.
pub enum NoExit {}

/// Checks that a macro does not leave the closure that it is in. Nothing would record that it did.
pub fn expect_no_exit(_: impl FnOnce() -> NoExit) {}
