//! A closure that writes through a `&mut` captures its referent, and so the `&mut` may be pointed elsewhere while the
//! closure lives. The closure then needs a copy of its shadow. Any other type is written in place.
//!
//! `place.__pin()` is taken as the closure is made, and `pin.__or_live(place)` is the place that it uses.

use super::{Place, Slot};

impl<'r, T: ?Sized> Place<&'r mut T> {
    #[inline]
    pub fn __pin<'a>(self) -> &'a Slot<&'r mut T> {
        Slot::new(self.load()).snapshot()
    }
}

impl<T> Slot<T> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn __or_live(&self, live: Place<T>) -> Place<T> {
        self.place().with_access(live.access)
    }
}

pub struct NoPin;

pub trait Unpinned: Sized {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn __pin(self) -> &'static NoPin {
        &NoPin
    }
}
impl<T: ?Sized> Unpinned for Place<T> {}

impl NoPin {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn __or_live<T: ?Sized>(&self, live: Place<T>) -> Place<T> {
        live
    }
}
