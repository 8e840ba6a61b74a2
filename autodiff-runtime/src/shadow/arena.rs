//! The memory of heap shadows, which belongs to the operator that is running.

use crate::tape::run;
use std::alloc::Layout;

/// How many released blocks are remembered. Each allocation looks through them.
const MOST_RELEASED: usize = 32;

/// Zeroed memory that stays valid until the running operator is done.
#[inline]
pub(crate) fn allocate(bytes: usize) -> *mut u8 {
    // The shadow of a function item takes a word, although its primal takes nothing.
    let bytes = bytes.max(size_of::<usize>());
    let layout = Layout::from_size_align(bytes, align_of::<u64>()).expect("no larger than its primal");
    let memory = run::with_workspace(|workspace| {
        let mut released = workspace.released.borrow_mut();
        match released.iter().rposition(|&(_, size)| size == bytes) {
            Some(position) => released.remove(position).0,
            None => workspace.arena.alloc_layout(layout).as_ptr(),
        }
    });
    // SAFETY: just allocated, with this size.
    unsafe { memory.write_bytes(0, bytes) };
    memory
}

/// Lets a block be allocated again. No shadow that is still in use may lead to it.
pub(super) fn release(memory: *mut u8, bytes: usize) {
    if bytes >= size_of::<usize>() && memory.cast::<u64>().is_aligned() {
        run::with_workspace(|workspace| {
            let mut released = workspace.released.borrow_mut();
            if released.len() == MOST_RELEASED {
                released.remove(0);
            }
            released.push((memory, bytes));
        });
    }
}
