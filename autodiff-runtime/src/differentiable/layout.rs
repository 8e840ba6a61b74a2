//! Where the floats of a type are, if they are all `f64`s within the value itself.

/// A larger value would not stay in registers.
pub(crate) const MOST_WORDS: usize = 64;

/// The word of each float, in flat order.
#[derive(Clone, Copy)]
pub struct Layout {
    pub(crate) words: [u8; MOST_WORDS],
    pub(crate) count: usize,
    is_inline: bool,
}

impl Layout {
    pub const EMPTY: Self = Self { words: [0; MOST_WORDS], count: 0, is_inline: true };
    pub(crate) const FLOAT: Self = Self { count: 1, ..Self::EMPTY };
    pub const OTHER: Self = Self { is_inline: false, ..Self::EMPTY };

    /// With a field that is `offset` bytes in.
    pub const fn and(mut self, offset: usize, field: Self) -> Self {
        let mut i = 0;
        while i < field.count {
            let word = offset / size_of::<f64>() + field.words[i] as usize;
            if word >= MOST_WORDS || !offset.is_multiple_of(size_of::<f64>()) {
                return Self::OTHER;
            }
            self.words[self.count] = word as u8;
            (self.count, i) = (self.count + 1, i + 1);
        }
        if field.is_inline() { self } else { Self::OTHER }
    }

    /// That of an array of `count` such elements, each of `size` bytes.
    pub(crate) const fn repeated(self, count: usize, size: usize) -> Self {
        if count > MOST_WORDS {
            return Self::OTHER;
        }
        let (mut array, mut i) = (Self::EMPTY, 0);
        while i < count {
            (array, i) = (array.and(i * size, self), i + 1);
        }
        array
    }

    pub(crate) const fn is_inline(&self) -> bool {
        self.is_inline
    }

    pub(crate) const fn count(&self) -> usize {
        self.count
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn words(&self) -> &[u8] {
        &self.words[..self.count]
    }
}
