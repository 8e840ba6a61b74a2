//! The derivatives of std's operators, methods and functions.
//!
//! A method's rule is a method of the same receiver, in a trait that [`macro@autodiff_macros::rules`]
//! writes. So rustc finds the rule by the same autoref and autoderef that found the original.

pub mod algebra;
pub mod array;
pub mod by_type;
pub mod c_math;
pub mod clone;
pub mod convert;
pub mod cow;
pub mod custom;
pub mod deque;
pub mod discrete;
pub mod float;
pub mod functions;
pub mod heap;
pub mod iterator;
pub mod map;
pub mod matrix;
pub mod operators;
pub mod option;
pub mod parts;
pub mod pointer;
pub mod question_mark;
pub mod real;
pub mod reals;
pub mod result;
pub mod shared;
pub mod slice;
pub mod vec;
pub mod vector;

/// Every trait of rules. They have no names here, so that importing them hides none of the user's.
pub mod methods {
    pub use super::array::ArrayRules as _;
    pub use super::by_type::plans::*;
    pub use super::clone::{CloneConstant, CloneRules, ShareShadow};
    pub use super::convert::{AsMutRules, AsRefRules, FromRules as _, ToOwnedRules as _};
    pub use super::cow::CowRules as _;
    pub use super::deque::DequeRules as _;
    pub use super::discrete::integer::{
        IntegerRules as _, NonZeroRules as _, SignedRules as _, UnsignedRules as _,
    };
    pub use super::discrete::text::{
        AsciiByteRules as _, AsciiCharRules as _, CharRules as _, JoinRules as _, SearchRules as _,
        StrRules as _, StringRules as _,
    };
    pub use super::discrete::{
        BoolRules as _, DurationRules as _, ExtremumRules as _, OrdRules as _, OrderingRules as _,
        PartialEqRules as _, PartialOrdRules as _, RangeInclusiveRules as _, RangeRules as _,
        ToStringRules as _,
    };
    pub use super::float::FloatRules;
    pub use super::heap::HeapRules as _;
    pub use super::iterator::methods::*;
    pub use super::map::entry::{
        BTreeEntryRules as _, BTreeOccupiedRules as _, BTreeVacantRules as _, HashEntryRules as _,
        HashOccupiedRules as _, HashVacantRules as _,
    };
    pub use super::map::iterate::{
        BTreeMapIteratorRules as _, BTreeMapRangeRules as _, HashMapDrainRules as _,
        HashMapIteratorRules as _,
    };
    pub use super::map::set::{BTreeSetEndRules as _, BTreeSetRules as _, HashSetRules as _};
    pub use super::map::{
        BTreeMapEndRules as _, BTreeMapRules as _, HashMapCapacityRules as _, HashMapRules as _,
    };
    pub use super::matrix::DenseMatrixRules as _;
    pub use super::operators::methods::*;
    pub use super::option::{
        OptionOfOptionRules as _, OptionOfPairRules as _, OptionOfReferenceRules as _,
        OptionOfResultRules as _, OptionRules as _,
    };
    pub use super::pointer::{
        ArcCountRules as _, ArcRules as _, BoxRules as _, BoxedSliceRules as _, DerefMutRules as _,
        DerefRules as _, RcCountRules as _, RcRules as _,
    };
    pub use super::question_mark::ControlFlowRules as _;
    pub use super::result::{ResultOfOptionRules as _, ResultOfReferenceRules as _, ResultRules as _};
    pub use super::shared::{
        AtomicBoolRules as _, AtomicI32Rules as _, AtomicI64Rules as _, AtomicU32Rules as _,
        AtomicU64Rules as _, AtomicUsizeRules as _, CellRules as _, CellStoreRules as _, F32BitRules as _,
        F64BitRules as _, JoinHandleRules as _, MutexRules as _, MutexStoreRules as _, OnceCellRules as _,
        OnceCellStoreRules as _, OnceLockRules as _, OnceLockStoreRules as _, RawSliceRules as _,
        RefCellRules as _, RefCellStoreRules as _, RwLockRules as _, RwLockStoreRules as _, SenderRules as _,
        SyncSenderRules as _,
    };
    pub use super::slice::order::SliceOrderRules as _;
    pub use super::slice::{ConcatRules as _, SliceOfArraysRules as _, SlicePartRules as _, SliceRules as _};
    pub use super::vec::{GrowableRules as _, VecOfArraysRules as _, VecRules as _, VectorRules as _};
}
