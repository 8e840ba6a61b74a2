//! The memory of heap shadows, which belongs to the operator that is running.

use crate::tape::run;
use std::alloc::Layout;

/// Zeroed memory that stays valid until the running operator is done.
#[inline]
pub(crate) fn allocate(bytes: usize) -> *mut u8 {
    // The shadow of a function item takes a word, although its primal takes nothing.
    let bytes = bytes.max(size_of::<usize>());
    let layout = Layout::from_size_align(bytes, align_of::<u64>()).expect("no larger than its primal");
    let memory = run::with_workspace(|workspace| workspace.arena.alloc_layout(layout)).as_ptr();
    // SAFETY: just allocated, with this size.
    unsafe { memory.write_bytes(0, bytes) };
    memory
}
