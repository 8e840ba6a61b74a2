//! The shadows of types that implement `Differentiable` by hand, whose layout is unknown.
//!
//! Such a shadow points to a block with one float's shadow for each float of the tangent. The type may be
//! `Copy`, and its copies then share the block, so a block is never changed: a write makes a new one.
//! A type too small for the pointer holds the shadow of one `f32` in its place.

use super::Differentiable;
use super::traverse::Visitor;
use crate::shadow::closure::{CallData, Called};
use crate::shadow::project::{Field, Member, ProjectOpaque, referent};
use crate::shadow::{Place, Slot};
use crate::{AnyTangent, Tangent};

/// The wrapper keeps a block from being a lane, whose slots would be allocated out of flat order.
type Block = Box<[[f64; 1]]>;

enum Layout {
    Empty,
    Single,
    Pointer { dimension: usize },
}

fn layout<T: Differentiable + ?Sized>(value: &T) -> Layout {
    match (value.zero_tangent().__dimension(), align_of_val(value) >= 4, size_of_val(value)) {
        (0, ..) => Layout::Empty,
        (dimension, true, size) if size >= size_of::<&Block>() => Layout::Pointer { dimension },
        (1, true, 4) => Layout::Single,
        _ => panic!(
            "`{}` is too small to carry its derivative: a type that implements `Differentiable` by hand must \
             be aligned to 4 bytes and as large as a pointer. Give it `#[repr(align(8))]` and a field",
            std::any::type_name::<T>()
        ),
    }
}

/// `floats` gives so many values to show.
pub(super) fn visit<T: Differentiable + ?Sized>(
    value: &T,
    place: Place<T>,
    visitor: &mut impl Visitor,
    floats: impl FnOnce(usize) -> Vec<f64>,
) {
    match layout(value) {
        Layout::Empty => {}
        Layout::Single => f32::NAN.__visit(place.materialise(value).cast(), visitor),
        Layout::Pointer { dimension } => {
            let pointer = place.materialise(value).cast::<&Block>();
            let mut block = referent(referent(Slot::new(pointer.load()).place()));
            if pointer.is_writable() {
                let (fresh, owner) = (Place::block(dimension), Place::<[Block]>::block(1).element(0));
                if block.known_len() == Some(dimension) {
                    fresh.copy_from(block, dimension);
                }
                owner.store(fresh.pointer());
                pointer.store(owner.pointer());
                block = fresh;
            }
            visitor.visit_f64(&floats(dimension), block.cast());
        }
    }
}

pub(super) fn follow_clone<T: Differentiable + ?Sized>(
    original: &T,
    from: Place<T>,
    copy: &T,
    to: Place<T>,
) -> bool {
    if size_of_val(original) != size_of_val(copy)
        || original.zero_tangent().__compare(&copy.zero_tangent()).is_err()
    {
        return false;
    }
    match layout(original) {
        Layout::Empty => {}
        Layout::Single => to.materialise(copy).cast::<f32>().store(from.cast().load()),
        Layout::Pointer { .. } => to.materialise(copy).cast::<&Block>().store(from.cast().load()),
    }
    true
}

impl Differentiable for AnyTangent {
    type Tangent = Self;

    fn zero_tangent(&self) -> Self {
        super::derived::zeroed(self)
    }

    fn move_along(&mut self, step: &Self) {
        self.__add_scaled(1.0, step);
    }

    fn __visit(&self, place: Place<Self>, visitor: &mut impl Visitor) {
        visit(self, place, visitor, |_| self.to_flat());
    }
}

impl<T: ?Sized + Differentiable, const V: u64, const N: u64> ProjectOpaque<T, V, N> for &&Member<T, V, N> {
    fn project<F>(self) -> Place<F>
    where
        T: Field<V, N, F>,
    {
        T::field(self.0)
    }
}

impl<F: ?Sized + Differentiable> CallData<F> for &&Called<F> {}
