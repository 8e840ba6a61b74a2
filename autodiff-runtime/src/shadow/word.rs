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
        if self.is_null() { self } else { self.map_addr(|address| address.wrapping_add(SIGNATURE)) }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn from_stored(self) -> Self {
        let address = self.map_addr(|stored| stored.wrapping_sub(SIGNATURE));
        match (address.addr() & UNUSED, self.addr()) {
            (0, _) => address,
            (_, 0) => self,
            _ => not_a_pointer(),
        }
    }
}

#[cold]
fn not_a_pointer() -> ! {
    panic!(
        "a varying value was changed by code that is not differentiated, so that its derivative no longer has its \
         shape. Mark that code `#[differentiable]`, or give it `without_derivative(..)` of a copy"
    )
}
