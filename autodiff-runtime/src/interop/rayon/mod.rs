//! Parallel iterators and `join`.
//!
//! A varying parallel iterator is one of rayon's own, over positions or constants, and a [`Stage`](stage::Stage) that makes
//! duals of its items. rayon splits the first as it would any other, and each piece runs the second in one task or more.

mod iterator;
mod source;
mod stage;
mod tasks;

pub mod methods {
    pub use super::iterator::{IndexedRules as _, ParallelRules as _};
    pub use super::source::{
        IntoParallelRules as _, ParallelMutRules as _, ParallelRefRules as _, ParallelSliceMutRules as _,
        ParallelSliceRules as _,
    };
}
