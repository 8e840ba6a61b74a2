//! The numbers that a step keeps, and those that it works in. A few of them never come from the allocator.

use super::pool::{Pooled, buffer};
use crate::tape::is_recording;
use crate::tape::run::{has_steps, with_workspace};
use bumpalo::Bump;
use std::any::Any;
use std::cell::RefCell;
use std::ops::Deref;
use std::rc::Rc;

/// The entries of a 16 x 16 matrix.
pub const FEW: usize = 256;

thread_local! {
    /// It serves forward mode and sweeps, where nothing is kept past the operation, and so is soon empty again.
    static SCRATCH: RefCell<Rc<Owner>> = RefCell::new(Rc::new(Owner::Scratch(Bump::new())));
}

enum Owner {
    Scratch(Bump),
    Buffer { _items: Box<dyn Any> },
}

/// A shared slice. One with no owner is in the arena of the running operator, and so must go to that operator's tape,
/// or be dropped before it ends.
#[derive(Clone, Default)]
pub struct Kept<T: 'static = f64> {
    items: &'static [T],
    _owner: Option<Rc<Owner>>,
}

impl<T: Copy + Default> Kept<T> {
    /// `len` zeros, after `fill` has been given them.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn filled(len: usize, fill: impl FnOnce(&mut [T])) -> Self {
        let (items, owner) = zeros(len);
        // SAFETY: they are `len` new items, which last as long as the owner, or as the tape if there is none.
        let items = unsafe { std::slice::from_raw_parts_mut(items, len) };
        fill(items);
        Self { items, _owner: owner }
    }

    fn of_buffer(mut buffer: impl AsMut<[T]> + 'static) -> Self {
        let items = std::ptr::from_mut(buffer.as_mut());
        // SAFETY: a vector's items do not move with it, and the owner does nothing but drop it.
        let items = unsafe { &*items };
        Self { items, _owner: Some(Rc::new(Owner::Buffer { _items: Box::new(buffer) })) }
    }
}

#[inline]
fn zeros<T: Copy + Default + 'static>(len: usize) -> (*mut T, Option<Rc<Owner>>) {
    if len <= FEW && has_steps() {
        return (with_workspace(|it| zeros_in(&it.arena, len)), None);
    }
    owned(len)
}

#[inline]
fn zeros_in<T: Copy + Default>(arena: &Bump, len: usize) -> *mut T {
    arena.alloc_slice_fill_copy(len, T::default()).as_mut_ptr()
}

/// Zeros that are not in the operator's arena, which a trace's steps may outlive.
#[inline]
fn owned<T: Copy + Default + 'static>(len: usize) -> (*mut T, Option<Rc<Owner>>) {
    let from_scratch = |scratch: &RefCell<Rc<Owner>>| {
        let mut scratch = scratch.borrow_mut();
        if let Some(Owner::Scratch(arena)) = Rc::get_mut(&mut scratch) {
            arena.reset();
        }
        let Owner::Scratch(arena) = &**scratch else { unreachable!("it was made so") };
        (zeros_in(arena, len), Some(Rc::clone(&scratch)))
    };
    let is_brief = len <= FEW && !is_recording();
    is_brief.then(|| SCRATCH.try_with(from_scratch).ok()).flatten().unwrap_or_else(|| allocated(len))
}

#[inline(never)]
fn allocated<T: Copy + Default + 'static>(len: usize) -> (*mut T, Option<Rc<Owner>>) {
    let mut items = vec![T::default(); len];
    (items.as_mut_ptr(), Some(Rc::new(Owner::Buffer { _items: Box::new(items) })))
}

impl Kept {
    /// [`Self::filled`], in a buffer of the pool if they are many.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn floats(len: usize, fill: impl FnOnce(&mut [f64])) -> Self {
        if len <= FEW {
            return Self::filled(len, fill);
        }
        let mut floats = buffer(len);
        floats.resize(len, 0.0);
        fill(&mut floats);
        Self::pooled(floats)
    }

    pub(super) fn pooled(floats: Vec<f64>) -> Self {
        Self::of_buffer(Pooled(floats))
    }
}

impl<T> Deref for Kept<T> {
    type Target = [T];
    #[inline]
    fn deref(&self) -> &[T] {
        self.items
    }
}

impl<T: Copy + Default> From<Vec<T>> for Kept<T> {
    fn from(items: Vec<T>) -> Self {
        Self::of_buffer(items)
    }
}

impl<T: Copy + Default> FromIterator<T> for Kept<T> {
    #[inline]
    fn from_iter<I: IntoIterator<Item = T>>(items: I) -> Self {
        let (items, mut len) = (items.into_iter(), 0);
        let Some(most @ ..=FEW) = items.size_hint().1 else { return Vec::from_iter(items).into() };
        let kept = Self::filled(most, |room| {
            items.for_each(|item| {
                room[len] = item;
                len += 1;
            });
        });
        Self { items: &kept.items[..len], ..kept }
    }
}
