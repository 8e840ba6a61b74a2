//! Iterators.
//!
//! Every rule turns its iterator into [`Duals`], an iterator of `Dual<Item>`, with [`items`]. An adaptor
//! wraps its result in a [`Tracked`], which is a plain iterator again and so meets the user's bounds.
//!
//! | To | Use |
//! |---|---|
//! | take an iterator or a collection | a parameter `Dual<J, Items<J, impl Variation<J>>>`, and [`items`] |
//! | return an iterator | [`track`] any iterator of duals |
//! | iterate over a new collection | [`IntoSource`], with a [`Cursor`] such as [`Moved`] |
//! | collect into one | [`FromItems`] and [`ExtendItems`] |

mod adaptors;
pub mod chain;
mod collect;
mod consumers;
mod cursor;
mod dynamic;
mod fallible;
mod functions;
mod generator;
mod held;
mod parameter;
mod peekable;
mod slice;
mod source;
mod stage;
mod total;
mod tracked;

#[cfg(any(feature = "arrayvec", feature = "smallvec"))]
pub(crate) use collect::extend;
pub use collect::{ExtendItems, FromItems};
pub use cursor::{Advance, Constants, Cursor, Moved};
pub use generator::{BorrowedState, Generator, OwnedState};
#[cfg(feature = "rayon")]
pub use parameter::Varying;
pub use parameter::{Duals, Variation, items, tracked};
pub use source::{Borrowed, IntoSource, Source};
pub use total::Total;
pub use tracked::{Tracked, track};

/// The traits of rules.
pub mod methods {
    pub use super::adaptors::{AdaptorRules, IntoIteratorRules};
    pub use super::collect::{ExtendRules, FromIteratorRules};
    pub use super::consumers::{AdvancingRules, ConsumerRules, DiscreteIteratorRules, ExactSizeRules};
    pub use super::peekable::{ConstantPeekableRules, PeekableRules};
    pub use super::slice::{
        ChunksExactMutRules, ChunksExactRules, IterMutRules, IterRules, RChunksExactMutRules,
        RChunksExactRules, SliceIteratorRules,
    };
    pub use super::source::{OptionIteratorRules, ResultIteratorRules};
}
