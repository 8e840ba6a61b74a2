//! The shadow of a map: a pointer to a table that has a record for every key.
//!
//! A table cannot hold keys, which may be borrowed or impossible to clone, so it holds a 128-bit hash of
//! each. Lookups are exact all the same. The primal is searched first, and only a key that it holds is
//! hashed; and a new key whose hash is taken, which needs a `Hash` that ignores part of it, panics.

use super::place::{Access, Place};
use super::storage::Shadow;
use super::word::Address;
use crate::tape::run::{self, Records};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::marker::PhantomData;

/// Where the shadows of a key and its value are.
pub type Record<K, V> = Place<(K, V)>;

impl<K, V> Record<K, V> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn key(self) -> Place<K> {
        self.field(std::mem::offset_of!((K, V), 0))
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn value(self) -> Place<V> {
        self.field(std::mem::offset_of!((K, V), 1))
    }
}

/// The records of one map.
pub struct Table<K, V> {
    /// It is null for a constant. The workspace that made it keeps it.
    records: *mut Records,
    access: Access,
    primal: PhantomData<*const (K, V)>,
}

impl<K, V> Copy for Table<K, V> {}

impl<K, V> Clone for Table<K, V> {
    fn clone(&self) -> Self {
        *self
    }
}

fn fingerprint(key: &impl Hash) -> u128 {
    let mut hasher = DefaultHasher::new();
    key.hash(&mut hasher);
    let low = hasher.finish();
    // The hasher's state is wider than its output, so one more byte yields 64 more bits.
    hasher.write_u8(0);
    u128::from(hasher.finish()) << 64 | u128::from(low)
}

impl<K: Hash, V> Table<K, V> {
    /// The table that the shadow of a map, or of an iterator or entry of it, leads to.
    #[inline]
    pub fn of<M>(shadow: &Shadow<M>) -> Self {
        Self { records: shadow.word::<*mut u8>(0).cast(), access: Access::Write, primal: PhantomData }
    }

    /// The table of the map at `place`.
    #[inline]
    pub fn at<M>(place: Place<M>) -> Self {
        Self { access: place.access, ..Self::of(&place.load()) }
    }

    /// As [`Self::at`], but a constant map with these `keys` gets a table if it may be written.
    pub fn open<'k, M>(place: Place<M>, keys: impl Iterator<Item = &'k K>) -> Self
    where
        K: 'k,
    {
        let place = place.materialise_bytes(size_of::<M>());
        let mut table = Self::at(place);
        if table.is_constant() && !place.is_null() && place.access != Access::Read {
            table.records = run::with_workspace(|workspace| {
                let mut tables = workspace.tables.borrow_mut();
                tables.push(Box::new(Records::with_capacity(keys.size_hint().0).into()));
                tables[tables.len() - 1].get()
            });
            keys.for_each(|key| table.insert(key, table.new_record()));
            place.store(table.shadow());
        }
        table
    }

    #[inline]
    pub fn is_constant(self) -> bool {
        self.records.is_null()
    }

    /// The shadow of a map, or of an iterator over it, that has this table.
    #[inline]
    pub fn shadow<M>(self) -> Shadow<M> {
        Shadow::zero().with_word(0, self.records.cast::<u8>())
    }

    /// The shadow of an entry, which has its own record as a second word.
    #[inline]
    pub fn entry_shadow<E>(self, record: Record<K, V>) -> Shadow<E> {
        self.shadow().with_word(1, record.address())
    }

    #[inline]
    pub fn record_of_entry<E>(entry: &Shadow<E>) -> Record<K, V> {
        Self::of(entry).record(Some(entry.word(1)))
    }

    /// A constant record that no key has yet.
    #[inline]
    pub fn new_record(self) -> Record<K, V> {
        match self.is_constant() {
            true => self.record(None),
            false => Place::allocate_bytes(size_of::<(K, V)>(), self.access),
        }
    }

    /// Follows the insertion of a key that the map did not hold.
    #[track_caller]
    pub fn insert(self, key: &K, record: Record<K, V>) {
        assert!(
            self.with_records(key, |records, key| records.insert(key, record.address())).is_none(),
            "a derivative cannot tell two `{}` keys of a map apart, since their `Hash` ignores the difference",
            std::any::type_name::<K>()
        );
    }

    /// The record of a key that the map holds.
    #[inline]
    pub fn get(self, key: &K) -> Record<K, V> {
        // SAFETY: it lasts as long as the run, and is written only where the map is.
        let records = unsafe { self.records.as_ref() };
        self.record(records.map(|records| *records.get(&fingerprint(key)).expect(UNSEEN)))
    }

    /// Follows the removal of a key, and returns its record.
    #[inline]
    pub fn remove(self, key: &K) -> Record<K, V> {
        self.record(self.with_records(key, |records, key| Some(records.remove(&key).expect(UNSEEN))))
    }

    #[inline]
    fn record(self, address: Option<*mut u8>) -> Record<K, V> {
        Place::at(address.map_or(Address::NULL, Address::of), 0, self.access)
    }

    /// `None`, for a constant.
    #[inline]
    fn with_records<R>(self, key: &K, use_them: impl FnOnce(&mut Records, u128) -> Option<R>) -> Option<R> {
        let key = (!self.is_constant()).then(|| fingerprint(key))?;
        // SAFETY: as in `get`. The map is being written, and so has no other user.
        use_them(unsafe { &mut *self.records }, key)
    }
}

const UNSEEN: &str = "a key's hash stays the same while it is in a map";
