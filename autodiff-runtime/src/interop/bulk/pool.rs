//! Buffers that a thread reuses. The allocator hands large ones back to the system, and faulting them in again for
//! every gradient costs as much as a matrix product.

use std::cell::RefCell;

const KEPT_BUFFERS: usize = 8;
const KEPT_FLOATS: usize = 1 << 18;

thread_local! {
    static POOL: RefCell<Vec<Vec<f64>>> = const { RefCell::new(Vec::new()) };
}

/// An empty buffer, with room for `len` floats if the pool has one that fits them.
pub fn buffer(len: usize) -> Vec<f64> {
    let take = |pool: &RefCell<Vec<Vec<f64>>>| {
        let mut pool = pool.borrow_mut();
        let position = pool.iter().position(|kept| (len..=2 * len).contains(&kept.capacity()))?;
        Some(pool.remove(position))
    };
    POOL.try_with(take).ok().flatten().unwrap_or_else(|| Vec::with_capacity(len))
}

/// A buffer that goes to the pool when it is dropped, in place of the oldest one there.
pub struct Pooled(pub Vec<f64>);

impl Drop for Pooled {
    fn drop(&mut self) {
        if self.0.capacity() > KEPT_FLOATS {
            return;
        }
        self.0.clear();
        // While the thread is ending there is nothing to keep it for.
        let _ = POOL.try_with(|pool| {
            let mut pool = pool.borrow_mut();
            if pool.len() == KEPT_BUFFERS {
                pool.remove(0);
            }
            pool.push(std::mem::take(&mut self.0));
        });
    }
}

impl AsMut<[f64]> for Pooled {
    fn as_mut(&mut self) -> &mut [f64] {
        &mut self.0
    }
}
