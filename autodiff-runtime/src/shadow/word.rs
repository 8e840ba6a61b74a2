//! The words of a shadow, and the signature that tells a pointer from the others.
//!
//! The variants of an enum overlap in its shadow. If a write went unseen, a tangent or a slot could then be found
//! where a pointer is expected. So a pointer is stored with its unused high bits set to those of a signalling NaN,
//! which no arithmetic gives and no slot reaches, and is checked before it is followed.

/// How many bits an address has. Where that is all of them, there is no room for a signature.
pub(crate) const ADDRESS_BITS: u32 = if cfg!(all(
    any(target_arch = "x86_64", target_arch = "aarch64"),
    any(target_os = "linux", target_os = "macos", target_os = "windows"),
    target_pointer_width = "64",
)) {
    48
} else {
    usize::BITS
};

const UNUSED: usize = !(usize::MAX >> (usize::BITS - ADDRESS_BITS));
const SIGNATURE: usize = (0xfff4_u64 << 48) as usize & UNUSED;

/// Plain data, valid for any bits.
#[allow(clippy::wrong_self_convention, reason = "a word has one type, stored or not")]
pub(crate) trait Word: Copy {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn to_stored(self) -> Self {
        self
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn from_stored(self) -> Self {
        self
    }
}

impl Word for u32 {}
impl Word for u64 {}
impl Word for usize {}
impl Word for f32 {}
impl Word for f64 {}

/// A word of any kind, which is only moved.
impl Word for *const u8 {}

impl Word for *mut u8 {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn to_stored(self) -> Self {
        Address::of(self).stored().cast_mut()
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn from_stored(self) -> Self {
        Address::of_stored(self).checked()
    }
}

/// The bits that are clear in the address of any shadow in memory. A [lane](super::lane) sets one of the lowest.
const NOT_OF_MEMORY: usize = UNUSED | 0b11;

/// A shadow pointer. It is checked only where it is followed, by the same test that tells memory from a lane or null.
#[derive(Clone, Copy)]
pub(crate) struct Address {
    /// The stored word, less the signature.
    pointer: *mut u8,
    /// It is certainly of memory. The tests then fold, which lets the shadow of a variable stay in registers.
    is_sure: bool,
}

impl Address {
    pub(crate) const NULL: Self = Self::of_stored(std::ptr::null());

    /// That of memory, of a lane or of nothing.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn of(pointer: *mut u8) -> Self {
        if pointer.is_null() { Self::NULL } else { Self { pointer, is_sure: false } }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn of_memory<T>(memory: &std::cell::UnsafeCell<T>) -> Self {
        Self { pointer: memory.get().cast(), is_sure: true }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) const fn of_stored(word: *const u8) -> Self {
        Self { pointer: word.wrapping_sub(SIGNATURE).cast_mut(), is_sure: false }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn stored(self) -> *const u8 {
        self.pointer.wrapping_add(SIGNATURE)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn is_null(self) -> bool {
        !self.is_sure && self.pointer == Self::NULL.pointer
    }

    /// Its value, and those of its bits that memory does not have.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn bits(self) -> (usize, usize) {
        if self.is_sure { (0, 0) } else { (self.pointer.addr(), self.pointer.addr() & NOT_OF_MEMORY) }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn memory(self) -> Option<*mut u8> {
        (self.bits().1 == 0 && (SIGNATURE != 0 || !self.is_null())).then_some(self.pointer)
    }

    /// The pointer to memory, to a lane or to nothing.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn checked(self) -> *mut u8 {
        match self.is_null() {
            true => std::ptr::null_mut(),
            false if self.bits().1 & UNUSED == 0 => self.pointer,
            false => not_a_pointer(),
        }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn offset(self, bytes: usize) -> Self {
        if self.is_null() { self } else { self.offset_within(bytes) }
    }

    /// The same, for an address that is not null.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn offset_within(self, bytes: usize) -> Self {
        Self { pointer: self.pointer.wrapping_add(bytes), ..self }
    }
}

#[cold]
pub(super) fn not_a_pointer() -> ! {
    panic!(
        "a varying value was changed by code that is not differentiated, so that its derivative no longer has its \
         shape. Mark that code `#[differentiable]`, or give it `without_derivative(..)` of a copy"
    )
}
