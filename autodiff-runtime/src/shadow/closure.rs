//! Calls through closures and function values, whose types stay as the user wrote them.
//!
//! The shadow of a callable is null, or leads through any number of pointers to an [`Entry`].
//!
//! - A differentiated closure captures the shadows of its captures. Those of its arguments and result
//!   pass through a [`Frame`] that the caller posts just before the call. Only `&`, `Box` and `dyn`
//!   forwarding run between the posting and the closure's first statement, which collects it.
//! - A function item cannot be changed, so its entry holds its derivative.

use super::arena;
use super::place::Place;
use super::storage::{Dual, Shadow, Slot};
use super::tag::Tag;
use super::word::Word;
use crate::tape::run;
use std::any::TypeId;
use std::cell::Cell;
use std::ops::Deref;
use std::ptr::{NonNull, null_mut};

/// An entry points to itself, so it is its own referent at any depth of `&`, `Box` or `dyn`.
#[repr(C)]
struct Entry {
    this: *const Entry,
    /// A [`Derivative`], for a function item.
    derivative: Option<fn()>,
    captures: Captures,
}

/// What a callable may do with varying values that are not its arguments.
#[derive(Clone, Copy, PartialEq)]
enum Captures {
    None,
    Read,
    Written,
}

// SAFETY: an entry is never written after it is made.
unsafe impl Sync for Entry {}

static PURE_CLOSURE: Entry = Entry { this: &PURE_CLOSURE, derivative: None, captures: Captures::None };
static READING_CLOSURE: Entry = Entry { this: &READING_CLOSURE, derivative: None, captures: Captures::Read };
static VARYING_CLOSURE: Entry =
    Entry { this: &VARYING_CLOSURE, derivative: None, captures: Captures::Written };

/// The tags only let a closure that is coerced to this name the types.
type Derivative<A, R, Path> = fn(<A as Arguments>::Duals, Tag<A>, Tag<R>, Tag<Path>) -> Dual<R>;

impl Entry {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn of<F>(shadow: &Shadow<F>) -> Option<&Entry> {
        let mut pointer = shadow.word::<*mut u8>(0).cast_const().cast::<Entry>();
        while !pointer.is_null() {
            // SAFETY: a shadow pointer leads to a live shadow of at least a word, or to an entry.
            let next = unsafe { pointer.cast::<*mut u8>().read_unaligned() };
            if next.cast_const() == pointer.cast() {
                // SAFETY: only an entry holds its own address with no signature. It is static, or in the arena.
                return Some(unsafe { &*pointer });
            }
            pointer = next.from_stored().cast_const().cast();
        }
        None
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn shadow<F>(&self) -> Shadow<F> {
        Shadow::zero().with_word(0, self.this.cast_mut().cast::<u8>())
    }
}

/// A tuple of argument types.
pub trait Arguments: Sized {
    type Shadows;
    type Duals;
    fn zeros() -> Self::Shadows;
    fn by_words(shadows: &Self::Shadows) -> Self::Shadows;
    fn are_zero(shadows: &Self::Shadows) -> bool;
    fn are_constant(duals: &Self::Duals) -> bool;
    fn split(duals: Self::Duals) -> (Self, Self::Shadows);
}

/// A function, called with a tuple. The tuple's type is inferred from the function's arity.
pub trait Callable<A, R> {
    fn call_with(&mut self, arguments: A) -> R;
}

macro_rules! arguments {
    ($(($($name:ident $position:tt),*))*) => {$(
        #[allow(unused_variables, clippy::unused_unit, reason = "the empty tuple")]
        impl<$($name),*> Arguments for ($($name,)*) {
            type Shadows = ($(Shadow<$name>,)*);
            type Duals = ($(Dual<$name>,)*);
            #[cfg_attr(not(debug_assertions), inline(always))]
            fn zeros() -> Self::Shadows {
                ($(Shadow::<$name>::zero(),)*)
            }
            #[cfg_attr(not(debug_assertions), inline(always))]
            fn by_words(shadows: &Self::Shadows) -> Self::Shadows {
                ($(shadows.$position.by_words(),)*)
            }
            #[cfg_attr(not(debug_assertions), inline(always))]
            fn are_zero(shadows: &Self::Shadows) -> bool {
                true $(&& shadows.$position.is_zero())*
            }
            #[cfg_attr(not(debug_assertions), inline(always))]
            fn are_constant(duals: &Self::Duals) -> bool {
                true $(&& duals.$position.shadow.is_zero())*
            }
            #[cfg_attr(not(debug_assertions), inline(always))]
            fn split(duals: Self::Duals) -> (Self, Self::Shadows) {
                (($(duals.$position.value,)*), ($(duals.$position.shadow,)*))
            }
        }

        #[allow(unused_variables, reason = "the empty tuple")]
        impl<Function: FnMut($($name),*) -> R, R, $($name),*> Callable<($($name,)*), R> for Function {
            #[cfg_attr(not(debug_assertions), inline(always))]
            fn call_with(&mut self, arguments: ($($name,)*)) -> R {
                self($(arguments.$position),*)
            }
        }
    )*};
}
crate::for_arguments!(arguments);

thread_local! {
    /// The frame of the closure that is being called, and its signature.
    static POSTED: Cell<Posted> = const { Cell::new(None) };
}

type Posted = Option<(NonNull<u8>, TypeId)>;

/// Keeps a frame that was not collected from outliving its call.
struct Withdrawal;

impl Drop for Withdrawal {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn drop(&mut self) {
        POSTED.with(|posted| posted.set(None));
    }
}

struct Frame<A: Arguments, R> {
    arguments: A::Shadows,
    is_collected: bool,
    result: Shadow<R>,
}

/// What a differentiated closure captures beside its shadows: the run that they belong to.
///
/// The run's id is the ticket's address, so that a closure without `move` borrows no variable for it.
pub struct Ticket(());

/// The callee's side of a frame. It has none if it was called by code that is not differentiated.
pub struct Visit<A: Arguments, R>(*mut Frame<A, R>);

impl Ticket {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn issue() -> &'static Self {
        // SAFETY: any address but zero is valid for a type without size or alignment.
        unsafe { &*std::ptr::without_provenance(run::id() + 1) }
    }

    /// The first statement of a differentiated closure, whose parameters have the types `A`.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn enter<A: Arguments, R>(&self, _: Tag<A>) -> (Visit<A, R>, A::Shadows) {
        // Taken first, so that a panic leaves no frame posted.
        let frame = match POSTED.with(Cell::take) {
            Some((frame, signature)) if signature == typeid::of::<(A, R)>() => {
                frame.cast::<Frame<A, R>>().as_ptr()
            }
            _ => null_mut(),
        };
        assert!(
            std::ptr::from_ref(self).addr() == run::id() + 1,
            "a differentiated closure was called outside the derivative that made it"
        );
        // SAFETY: a posted frame is that of a call in progress, and this one has this closure's signature.
        let Some(posted) = (unsafe { frame.as_mut() }) else { return (Visit(frame), A::zeros()) };
        posted.is_collected = true;
        (Visit(frame), A::by_words(&posted.arguments))
    }
}

impl<A: Arguments, R> Visit<A, R> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn leave(&self, result: Dual<R>) -> R {
        // SAFETY: the caller keeps the frame until the closure returns.
        if let Some(frame) = unsafe { self.0.as_mut() } {
            frame.result = result.shadow.by_words();
        }
        result.value
    }
}

/// The shadow of a differentiated closure.
#[cfg_attr(not(debug_assertions), inline(always))]
pub fn closure_shadow<F>(captures_vary: bool) -> Shadow<F> {
    if captures_vary { VARYING_CLOSURE.shadow() } else { PURE_CLOSURE.shadow() }
}

/// That of one whose captures vary, and which may be known only to read them.
#[inline]
pub fn capturing_shadow<F>(only_reads: bool) -> Shadow<F> {
    if only_reads { READING_CLOSURE.shadow() } else { VARYING_CLOSURE.shadow() }
}

/// A path of type `F` that was named as a value. `(&&tag).named()` says whether it is a function or a constant.
pub struct Named<F, const IS_FUNCTION: bool>(Tag<F>);

pub trait NameOfFunction<F, A, R>: Sized {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn named(self) -> Named<F, true> {
        Named(Tag)
    }
}
impl<F: Callable<A, R>, A, R> NameOfFunction<F, A, R> for &&Tag<F> {}

pub trait NameOfData<T>: Sized {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn named(self) -> Named<T, false> {
        Named(Tag)
    }
}
impl<T> NameOfData<T> for &Tag<T> {}

impl<Item> Named<Item, true> {
    /// The function, coerced or not, with a shadow that holds its derivative.
    #[inline]
    pub fn function<F: Callable<A, R>, A: Arguments, R>(
        self,
        value: F,
        derivative: Derivative<A, R, Self>,
    ) -> Dual<F> {
        let this = arena::allocate(size_of::<Entry>()).cast::<Entry>();
        // SAFETY: `call` turns the pointer back into this signature, which is that of `F`, but for a last tag that
        // has no size; and the memory was just allocated for an entry.
        let entry = unsafe {
            let derivative = Some(std::mem::transmute::<Derivative<A, R, Self>, fn()>(derivative));
            this.write(Entry { this, derivative, captures: Captures::None });
            &*this
        };
        Dual { value, shadow: entry.shadow() }
    }
}

impl<Item> Named<Item, false> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn function<T>(self, value: T, _: Derivative<(), (), Self>) -> Dual<T> {
        Dual::constant(value)
    }
}

impl<F> Tag<Named<F, true>> {
    /// What its derivative calls.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn callee(self, function: F) -> F {
        function
    }
}

impl<T> Tag<Named<T, false>> {
    /// That of a constant is never run.
    pub fn callee(self, _: T) -> fn() {
        || {}
    }
}

/// All that matters of the shadow of the callable in a place, whether or not that is sized.
#[cfg_attr(not(debug_assertions), inline(always))]
pub fn callable_shadow<F: ?Sized>(place: Place<F>) -> Shadow<*const F> {
    Shadow::zero().with_word(0, place.cast::<*mut u8>().load().word::<*mut u8>(0))
}

/// The place of what is called. `(&&Called(place)).called_shadow()` takes the first impl that applies.
pub struct Called<F: ?Sized>(pub Place<F>);

/// A differentiable type can be called only through its `Deref`. Its shadow holds tangents, and leads to no entry.
pub trait CallData<F: ?Sized>: Sized {
    #[track_caller]
    fn called_shadow(self) -> Shadow<*const F> {
        panic!(
            "a derivative cannot follow a call through the `Deref` of `{}`; call the field that holds the \
             function, or wrap the value in `without_derivative(..)`",
            std::any::type_name::<F>()
        )
    }
}

pub trait CallFunction<F: ?Sized> {
    fn called_shadow(self) -> Shadow<*const F>;
}

impl<F: ?Sized> CallFunction<F> for &Called<F> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn called_shadow(self) -> Shadow<*const F> {
        callable_shadow(self.0)
    }
}

/// `(&&tag).called_item()` is the type that is called, without a `&`.
pub trait CallOfBorrow<F: ?Sized>: Sized {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn called_item(self) -> Tag<F> {
        Tag
    }
}
impl<F: ?Sized> CallOfBorrow<F> for &&Tag<&F> {}

pub trait CallOfValue<F: ?Sized>: Sized {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn called_item(self) -> Tag<F> {
        Tag
    }
}
impl<F: ?Sized> CallOfValue<F> for &Tag<F> {}

const NOT_A_FUNCTION: &str = "a varying value was taken for a function, since it may be a constant with a lower-case name. Annotate its type";

/// A callable that Rust may have coerced, from `Box<F>` to `Box<dyn Fn(..)>` for one.
#[cfg_attr(not(debug_assertions), inline(always))]
pub fn pass_callable<F, G>(value: G, shadow: Shadow<F>) -> Dual<G> {
    // A constant with a lower-case name passes for a callable, and so does what it is joined with.
    if typeid::of::<F>() == typeid::of::<G>() {
        return Dual { value, shadow: Slot::new(shadow).place().cast().load() };
    }
    assert!(shadow.duplicate().with_word(0, 0_usize).is_zero(), "{NOT_A_FUNCTION}");
    Dual { value, shadow: Shadow::zero().with_word(0, shadow.word::<*mut u8>(0)) }
}

/// A reference to or box of a callable that has this shadow, coerced or not.
#[inline]
pub fn point_to_callable<F, P: Deref>(pointer: P, shadow: Shadow<F>) -> Dual<P> {
    let Some(entry) = Entry::of(&shadow) else {
        assert!(shadow.duplicate().with_word(0, 0_usize).is_zero(), "{NOT_A_FUNCTION}");
        return Dual::constant(pointer);
    };
    let place = Place::allocate(&*pointer);
    place.cast::<&Entry>().store(entry.shadow());
    place.lend(pointer)
}

/// A `&mut` to the callable at this place, coerced or not, through which it may be replaced.
#[inline]
pub fn lend_callable<F: ?Sized, P: Deref>(pointer: P, place: Place<F>) -> Dual<P> {
    place.cast().lend(pointer)
}

/// Whether a callable's result can vary when its arguments do not.
#[inline]
pub fn captures_vary<F>(shadow: &Shadow<F>) -> bool {
    Entry::of(shadow).is_some_and(|entry| entry.captures != Captures::None)
}

#[cfg(feature = "rayon")]
pub(crate) fn may_write_captures<F>(shadow: &Shadow<F>) -> bool {
    Entry::of(shadow).is_some_and(|entry| entry.captures == Captures::Written)
}

/// Calls the callable that has this shadow; `invoke` does nothing but call it.
#[autodiff_macros::flattened]
#[track_caller]
pub fn call<F, A: Arguments, R>(shadow: &Shadow<F>, duals: A::Duals, invoke: impl FnOnce(A) -> R) -> Dual<R> {
    call_or(shadow, duals, invoke, || None)
}

/// The same, where `find` may know the derivative of a constant callable that is given varying arguments.
#[autodiff_macros::flattened]
#[track_caller]
pub fn call_or<F, A: Arguments, R>(
    shadow: &Shadow<F>,
    duals: A::Duals,
    invoke: impl FnOnce(A) -> R,
    find: impl FnOnce() -> Option<fn(A::Duals) -> Dual<R>>,
) -> Dual<R> {
    let entry = Entry::of(shadow);
    if let Some(derivative) = entry.and_then(|entry| entry.derivative) {
        // SAFETY: see `Named::function`. Types with no size and no alignment are passed alike.
        return unsafe { std::mem::transmute::<fn(), Derivative<A, R, ()>>(derivative) }(
            duals, Tag, Tag, Tag,
        );
    }
    if entry.is_none() && !A::are_constant(&duals) {
        let Some(derivative) = find() else { not_differentiated() };
        return derivative(duals);
    }
    let (values, shadows) = A::split(duals);
    if entry.is_none() {
        return Dual::constant(invoke(values));
    }
    let mut frame =
        Frame::<A, R> { arguments: A::by_words(&shadows), is_collected: false, result: Shadow::zero() };
    let post = Some((NonNull::from(&mut frame).cast(), typeid::of::<(A, R)>()));
    POSTED.with(|posted| posted.set(post));
    let value = {
        let _withdrawal = Withdrawal;
        invoke(values)
    };
    if !frame.is_collected {
        not_differentiated();
    }
    Dual { value, shadow: frame.result.by_words() }
}

/// Calls a predicate, comparator or key function, whose result is used only as a primal.
///
/// One that is differentiated still gets its arguments' shadows, since it may write through them or keep them.
#[cfg_attr(not(debug_assertions), inline(always))]
#[track_caller]
pub fn consult<F, A: Arguments, R>(shadow: &Shadow<F>, duals: A::Duals, invoke: impl FnOnce(A) -> R) -> R {
    match Entry::of(shadow) {
        Some(_) => call(shadow, duals, invoke).value,
        None => invoke(A::split(duals).0),
    }
}

/// Fixes the tag to be exactly the types of a function's parameters, from which a closure that is passed
/// for one gets its signature.
pub fn parameters_of<F: Callable<A, R>, A, R>(_: &F, _: Tag<A>) {}

/// Calls a closure at once. Its parameters' types are inferred from the arguments, which come first.
#[cfg_attr(not(debug_assertions), inline(always))]
pub fn apply<A, R>(arguments: A, closure: impl FnOnce(A) -> R) -> R {
    closure(arguments)
}

#[cold]
#[track_caller]
fn not_differentiated() -> ! {
    panic!(
        "a varying value was given to a function value that was made outside differentiated code, or that is \
         in a value which was made of constants alone. Write the closure, or name the function, in the marked code \
         that calls it, or wrap the argument in `without_derivative(..)`"
    )
}

/// A closure parameter of a rule.
pub struct Callback<F> {
    function: F,
    shadow: Slot<F>,
}

impl<F> From<Dual<F>> for Callback<F> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn from(dual: Dual<F>) -> Self {
        Self { function: dual.value, shadow: Slot::new(dual.shadow) }
    }
}

impl<F: Clone> Clone for Callback<F> {
    fn clone(&self) -> Self {
        Self { function: self.function.clone(), shadow: Slot::new(self.shadow.get()) }
    }
}

impl<F> Callback<F> {
    /// Calls it with a tuple of duals.
    #[autodiff_macros::flattened]
    #[track_caller]
    pub fn call<A: Arguments, R>(&mut self, duals: A::Duals) -> Dual<R>
    where
        F: Callable<A, R>,
    {
        call(&self.shadow.get(), duals, |values| self.function.call_with(values))
    }

    /// As [`consult`].
    #[autodiff_macros::flattened]
    #[track_caller]
    pub fn decide<A: Arguments, R>(&mut self, duals: A::Duals) -> R
    where
        F: Callable<A, R>,
    {
        consult(&self.shadow.get(), duals, |values| self.function.call_with(values))
    }
}
