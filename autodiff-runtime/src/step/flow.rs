//! The way that control took. Each of these records it when its scope ends, however that comes about.

use super::{Back, Way};
use crate::tape::records::push;
use std::cell::Cell;

/// Which branch ran, and how far it came before any exit.
pub struct Progress {
    way: Way,
    branch: u16,
    reached: Cell<u16>,
}

impl Progress {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn new(branch: u16, way: Way) -> Self {
        Self { way, branch, reached: Cell::new(0) }
    }

    /// The way of an operation that comes after this many possible exits.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn reach(&self, exits: u16) -> Way {
        self.reached.set(exits);
        self.way
    }
}

impl Drop for Progress {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn drop(&mut self) {
        if self.way.is_reverse() {
            push(u32::from(self.branch) << 16 | u32::from(self.reached.get()));
        }
    }
}

/// How many iterations of a loop began.
pub struct Count {
    way: Way,
    begun: u64,
}

impl Count {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn new(way: Way) -> Self {
        Self { way, begun: 0 }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn begin(&mut self) {
        self.begun += 1;
    }
}

impl Drop for Count {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn drop(&mut self) {
        if self.way.is_reverse() {
            push(self.begun);
        }
    }
}

impl Back<'_> {
    /// The branch, and how far it came.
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
