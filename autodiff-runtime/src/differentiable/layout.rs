//! Where the floats of a type are, if it is a float, or they are all `f64`s within the value itself.

/// A bit for each word that is a float. A value with more than 64 words would not stay in registers.
#[derive(Clone, Copy)]
pub struct Layout {
    floats: Option<u64>,
    /// The size of the value, if it is itself a float.
    width: Option<usize>,
}

impl Layout {
    pub const EMPTY: Self = Self::of(Some(0));
    pub const OTHER: Self = Self::of(None);

    const fn of(floats: Option<u64>) -> Self {
        Self { floats, width: None }
    }

    pub(crate) const fn float<F>() -> Self {
        Self { floats: Some(1), width: Some(size_of::<F>()) }
    }

    /// With a field that is `offset` bytes in.
    pub const fn and(self, offset: usize, field: Self) -> Self {
        let word = offset / size_of::<f64>();
        match (self.floats, field.floats) {
            _ if matches!(field.width, Some(4)) => Self::OTHER,
            (_, Some(0)) => self,
            (Some(floats), Some(field))
                if offset.is_multiple_of(size_of::<f64>()) && word <= field.leading_zeros() as usize =>
            {
                Self::of(Some(floats | field << word))
            }
            _ => Self::OTHER,
        }
    }

    /// The same, unless the value has a marked `Deref`, and so must keep its slots.
    pub const fn unless(self, is_newtype: bool) -> Self {
        if is_newtype { Self::OTHER } else { self }
    }

    /// That of an array of `count` such elements, each of `size` bytes.
    pub(crate) const fn repeated(self, count: usize, size: usize) -> Self {
        let (mut array, mut i) = (Self::EMPTY, 0);
        while i < count && i <= u64::BITS as usize {
            (array, i) = (array.and(i * size, self), i + 1);
        }
        array
    }

    pub(crate) const fn floats(self) -> Option<u64> {
        self.floats
    }

    pub(crate) const fn is_float(self) -> bool {
        self.width.is_some()
    }
}
